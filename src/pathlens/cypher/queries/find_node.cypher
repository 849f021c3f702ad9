// [index, id] of the nodes of a run that have some name or identifier.
// $run: its name. $name: in lower case.
MATCH (unit:Pathlens {run: $run}) USING INDEX SEEK unit:Pathlens(run)
WHERE $name IN unit.aliases AND unit.node = unit.index
WITH unit ORDER BY unit.index
RETURN collect([unit.index, unit.id])
