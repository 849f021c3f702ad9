// Every edge that a node reaches against the arrows. Parameters and result: as in downstream.cypher.
MATCH (start:Pathlens) USING INDEX SEEK start:Pathlens(key)
WHERE start.key STARTS WITH $uid + '/' AND start.node = $node
MATCH (start)<-[:feeds*0..]-(unit:Pathlens)
WITH DISTINCT unit
MATCH (unit)<-[edge:feeds]-(next:Pathlens)
RETURN collect([unit.index, unit.node, next.index, next.node, coalesce(edge.classFlow[$index], edge.flow)])
