// The hidden units of a BINN by the five steps of Hartman et al. (2023). A pathway lies at its shortest distance
// from a root, and takes molecules only if none of its children that hold any lies within the top levels.
// Parameters and result: as in masks_complete.cypher.
UNWIND range(0, size($molecules) - 1) AS i
MATCH (molecule:Pathlens {key: $molecules[i]})-[annotation:memberOf]->(annotated) USING INDEX SEEK molecule:Pathlens(key)
WHERE NOT annotation.isoformOnly
WITH annotated, collect($rows[i]) AS rows
WHERE annotated:Pathlens AND annotated.source = $source
CALL (annotated) {
  MATCH (annotated)<-[:hasEvent*0..]-(pathway:Pathlens)
  RETURN DISTINCT pathway
}
WITH pathway, collect(rows) AS members, count(CASE WHEN pathway <> annotated THEN 1 END) > 0 AS branches
WITH pathway, members, branches, pathway.depths[0] AS depth
// A root none of whose children holds a molecule has no edge, and the subset is made of edges.
WHERE depth <= $layers AND (depth > 1 OR branches)
// Each pathway speaks once for itself and once to each parent, which so learns that it is not terminal.
UNWIND [pathway] + [(pathway)<-[:hasEvent]-(parent:Pathlens) WHERE parent.depths[0] <= $layers | parent] AS unit
WITH unit, count(*) = 1 AS terminal, collect(CASE WHEN unit = pathway THEN members END)[0] AS members
WITH unit, terminal, members, unit.depths[0] AS depth, $layers - unit.depths[0] + 1 AS home
WHERE terminal OR home > 1
UNWIND range(CASE WHEN terminal THEN 1 ELSE home END, home) AS layer
WITH layer, unit.stId AS id, depth, unit.displayName AS name,
     CASE WHEN layer = 1 THEN members ELSE [] END AS members,
     CASE WHEN layer < home THEN [[layer + 1, unit.stId, depth]] ELSE [] END
       + [(unit)<-[:hasEvent]-(parent:Pathlens) WHERE parent.depths[0] = $layers - layer |
          [layer + 1, parent.stId, $layers - layer]]
     AS feeds
ORDER BY layer, id
RETURN collect([layer, id, depth, name, members, feeds])
