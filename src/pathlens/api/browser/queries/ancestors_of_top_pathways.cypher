// Where the ten top pathways lie in the hierarchy. Those of a source with no hierarchy stand alone.
MATCH (p:Pathway:Pathlens) WHERE EXISTS { (p)<-[:flowsTo]-() }
WITH p ORDER BY coalesce(p.q, 1) < 0.05 DESC, p.importance DESC LIMIT 10
MATCH path = (p)-[:flowsTo*0..]->(root) WHERE NOT EXISTS { (root)-[:flowsTo]->() }
RETURN path
