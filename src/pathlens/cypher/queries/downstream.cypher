// Every edge that a node reaches along the arrows, as [unit, its node, next unit, its node, flow].
// $uid: the run's uid. $node: the index of the node's highest unit. $index: a class's position, or null for the mean.
MATCH (start:Pathlens) USING INDEX SEEK start:Pathlens(key)
WHERE start.key STARTS WITH $uid + '/' AND start.node = $node
MATCH (start)-[:feeds*0..]->(unit:Pathlens)
WITH DISTINCT unit
MATCH (unit)-[edge:feeds]->(next:Pathlens)
RETURN collect([unit.index, unit.node, next.index, next.node, coalesce(edge.classFlow[$index], edge.flow)])
