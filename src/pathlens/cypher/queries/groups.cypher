// A page of a run's groups of supported pathways, each as a list of its nodes by falling z.
// $uid: the run's uid. $first, $offset: the page.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND $offset < unit.group <= $offset + $first
WITH unit ORDER BY unit.z DESC, unit.index
WITH unit.group AS number, collect(properties(unit)) AS units ORDER BY number
RETURN collect(units)
