// The hidden units of a BINN that loses no annotation: one for each pathway that holds a molecule, at any depth.
// A molecule feeds the most specific pathways that hold it, and a pathway feeds its parents. Roots lie in the top
// layer, and whatever is deeper than the layers reach lies in the first.
// $molecules: keys. $rows: the input row of each. $source: the source's id. $layers: the number of hidden layers.
// Returns [layer, stId, depth, name, lists of member rows, [[layer, stId, depth]] of the units fed], parts first.
UNWIND range(0, size($molecules) - 1) AS i
MATCH (molecule:Pathlens {key: $molecules[i]})-[annotation:memberOf]->(annotated) USING INDEX SEEK molecule:Pathlens(key)
WHERE annotation.direct
WITH annotated, collect($rows[i]) AS rows
WHERE annotated:Pathlens AND annotated.source = $source
CALL (annotated) {
  MATCH (annotated)<-[:hasEvent*0..]-(pathway:Pathlens)
  RETURN DISTINCT pathway
}
WITH pathway, collect(CASE WHEN pathway = annotated THEN rows END) AS members
WITH collect([pathway, members]) AS units, max(pathway.depths[-1]) AS deepest
UNWIND units AS unit
WITH unit[0] AS pathway, unit[1] AS members, CASE WHEN deepest < $layers THEN deepest ELSE $layers END AS top
ORDER BY pathway.depths[-1] DESC, pathway.stId
WITH pathway, members, [each IN [pathway] + [(pathway)<-[:hasEvent]-(parent:Pathlens) | parent] |
     [CASE WHEN each.depths[-1] < top THEN top - each.depths[-1] + 1 ELSE 1 END, each.stId, each.depths[0]]] AS places
RETURN collect(places[0] + [pathway.displayName, members, places[1..]])
