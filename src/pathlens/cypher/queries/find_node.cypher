// [index, id] of the nodes of a run that have one of some names or identifiers.
// $uid: the run's uid. $names: in lower case.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND any(name IN $names WHERE name IN unit.aliases) AND unit.node = unit.index
WITH unit ORDER BY unit.index
RETURN collect([unit.index, unit.id])
