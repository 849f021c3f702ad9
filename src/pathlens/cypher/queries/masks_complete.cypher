// The hidden units of a BINN that loses no annotation. A pathway has a unit at each depth where it occurs, and
// its direct members reach that unit through copies in the layers below.
// $molecules: keys. $rows: the input row of each. $source: the source's id. $layers: the number of hidden layers.
// Returns [layer, stId, depth, name, lists of member rows, [[stId, depth]] of the units fed in the next layer].
UNWIND range(0, size($molecules) - 1) AS i
MATCH (molecule:Pathlens {key: $molecules[i]})-[annotation:memberOf]->(annotated) USING INDEX SEEK molecule:Pathlens(key)
WHERE annotation.direct
WITH annotated, collect($rows[i]) AS rows
WHERE annotated:Pathlens AND annotated.source = $source
CALL (annotated) {
  MATCH (annotated)<-[:hasEvent*0..]-(pathway:Pathlens)
  RETURN DISTINCT pathway
}
WITH pathway, collect(rows) AS members, collect(CASE WHEN pathway = annotated THEN rows END) AS direct
UNWIND [depth IN pathway.depths WHERE depth <= $layers] AS depth
WITH pathway, depth, $layers - depth + 1 AS home, CASE WHEN depth = $layers THEN members ELSE direct END AS members
UNWIND range(CASE WHEN size(members) > 0 THEN 1 ELSE home END, home) AS layer
WITH layer, pathway.stId AS id, depth, pathway.displayName AS name,
     CASE WHEN layer = 1 THEN members ELSE [] END AS members,
     CASE WHEN layer < home THEN [[pathway.stId, depth]]
          ELSE [(pathway)<-[:hasEvent]-(parent:Pathlens) WHERE depth - 1 IN parent.depths | [parent.stId, depth - 1]]
     END AS feeds
ORDER BY layer, id, depth
RETURN collect([layer, id, depth, name, members, feeds])
