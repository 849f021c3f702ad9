// The properties of the nodes of a run that have some ids.
// $uid: the run's uid. $ids: a map whose keys are the ids.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND $ids[unit.id] IS NOT NULL AND unit.node = unit.index
RETURN collect(properties(unit))
