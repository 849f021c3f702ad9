// Where the ten most important pathways lie in the hierarchy
MATCH (p:Pathway:Pathlens) WHERE p.importance IS NOT NULL
WITH p ORDER BY p.importance DESC LIMIT 10
MATCH path = (:TopLevelPathway)-[:hasEvent*0..]->(p)
RETURN path
