// A page of a run's findings, each as a list of its nodes: the leader, then the others by falling z.
// $uid: the run's uid. $index: a class's position, or null. $unsupported: whether the leaders that are no findings
// follow, each alone. $first, $offset: the page.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/'
WITH unit, coalesce(unit.classGroup[$index], unit.group) AS group, coalesce(unit.classRank[$index], 0) AS rank
WITH unit, rank, CASE WHEN $unsupported AND rank > 0 THEN rank ELSE group END AS number
WHERE $offset < number <= $offset + $first
WITH unit, number ORDER BY rank DESC, coalesce(unit.classZ[$index], unit.z) DESC, unit.index
WITH number, collect(properties(unit)) AS units ORDER BY number
RETURN collect(units)
