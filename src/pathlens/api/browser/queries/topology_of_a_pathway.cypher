// The directed edges of the most important pathway that has a topology
MATCH (p:Pathway:Pathlens) WHERE p.genes > 0
WITH p ORDER BY coalesce(p.importance, 0) DESC LIMIT 1
MATCH (p)<-[:memberOf]-(a)-[e:actsOn {source: p.source}]->(b) WHERE p.stId IN e.pathways
RETURN a, e, b LIMIT 300
