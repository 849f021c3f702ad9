// Top pathways of the active run: the supported ones first, each part by importance
MATCH (p:Pathway:Pathlens) WHERE EXISTS { (p)<-[:flowsTo]-() }
RETURN p ORDER BY coalesce(p.q, 1) < 0.05 DESC, p.importance DESC LIMIT 25
