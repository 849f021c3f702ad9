// The properties of some units of a run.
// $uid: the run's uid. $numbers: the units' indexes.
UNWIND $numbers AS number
MATCH (unit:Pathlens {key: $uid + '/' + toString(number)}) USING INDEX SEEK unit:Pathlens(key)
RETURN collect(properties(unit))
