// A page of the edges that leave one layer of a run, as [source id, target id, flow].
// $uid: the run's uid. $layer: the lower layer. $first, $offset: the page.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND unit.layer = $layer
MATCH (unit)-[edge:feeds]->(next:Pathlens)
WITH unit, edge, next ORDER BY unit.index, next.index SKIP $offset LIMIT $first
RETURN collect([unit.id, next.id, edge.flow])
