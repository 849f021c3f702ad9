// [key, a page of its neighbours] for some pathways or molecules.
// $keys: theirs. $relation: 'parents', 'children', 'members' or 'pathways'. $first, $offset: the page.
// $most: the most neighbours in all.
UNWIND $keys AS key
MATCH (node:Pathlens {key: key}) USING INDEX SEEK node:Pathlens(key)
CALL (node) {
  MATCH (node)-[edge:hasEvent|memberOf]-(other:Pathlens)
  WHERE $relation = CASE WHEN type(edge) = 'hasEvent' AND startNode(edge) = node THEN 'children'
                         WHEN type(edge) = 'hasEvent' THEN 'parents'
                         WHEN startNode(edge) = node THEN 'pathways' ELSE 'members' END
  RETURN other ORDER BY other.displayName, other.key SKIP $offset LIMIT $first
}
WITH key, other LIMIT $most
WITH key, collect(properties(other)) AS page
RETURN collect([key, page])
