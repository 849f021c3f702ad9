// One step along a run's interactions, as [unit, its node, next unit, its node, flow].
// $uid: the run's uid. $units: indexes. $forward: whether along the arrows. $index: a class's position, or null.
UNWIND $units AS number
MATCH (unit:Pathlens {key: $uid + '/' + toString(number)}) USING INDEX SEEK unit:Pathlens(key)
MATCH (unit)-[edge:signals]-(next:Pathlens)
WHERE unit = CASE WHEN $forward THEN startNode(edge) ELSE endNode(edge) END
RETURN collect([unit.index, unit.node, next.index, next.node, coalesce(edge.classFlow[$index], edge.flow)])
