// [index, id] of the nodes of a run that have some name or identifier.
// $uid: the run's uid. $name: in lower case.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND $name IN unit.aliases AND unit.node = unit.index
WITH unit ORDER BY unit.index
RETURN collect([unit.index, unit.id])
