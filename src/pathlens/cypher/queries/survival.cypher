// The nodes of a run that have survival curves, by falling importance.
// $uid: the run's uid.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND unit.survival IS NOT NULL
WITH unit ORDER BY unit.importance DESC, unit.index
RETURN collect(properties(unit))
