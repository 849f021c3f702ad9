// The directed edges of the active run's top pathway among those whose topology is loaded
MATCH (p:Pathway:Pathlens) WHERE p.importance IS NOT NULL
MATCH (source:Source:Pathlens), (graph:Pathway:Pathlens {key: source.id + '/' + p.stId}) WHERE graph.genes > 0
WITH graph ORDER BY coalesce(p.q, 1) < 0.05 DESC, p.importance DESC, graph = p DESC LIMIT 1
MATCH (graph)<-[:memberOf]-(a)-[e:actsOn {source: graph.source}]->(b) WHERE graph.stId IN e.pathways
RETURN a, e, b ORDER BY coalesce(a.importance, 0) + coalesce(b.importance, 0) DESC LIMIT 100
