// A page of the inputs that feed a pathway or its parts, the strongest evidence first.
// $uid: the run's uid. $node: the index of the pathway's highest unit. $index: a class's position, or null.
// $first, $offset: the page.
MATCH (start:Pathlens {key: $uid + '/' + toString($node)}) USING INDEX SEEK start:Pathlens(key)
MATCH (start)<-[:feeds*]-(unit:Pathlens {layer: 0})
WITH DISTINCT unit
WITH unit, coalesce(unit.classZ[$index], unit.z) AS z
// What could not be tested has null or NaN, and Neo4j would sort those first.
ORDER BY CASE WHEN z > -1e300 THEN z ELSE -1e300 END DESC, unit.importance DESC, unit.index SKIP $offset LIMIT $first
RETURN collect(properties(unit))
