// A page of each layer's nodes. By importance, those with q below $level come first.
// $uid: the run's uid. $layer: one layer, or null for all. $index: a class's position, or null for all classes.
// $by: 'importance', 'adjusted', 'z' or 'gain'. $first, $offset: the page.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND ($layer IS NULL OR unit.layer = $layer) AND unit.node = unit.index
WITH unit, $by = 'importance' AND coalesce(unit.classQ[$index], unit.q, 1) < $level AS supported,
     CASE $by WHEN 'adjusted' THEN coalesce(unit.classAdjusted[$index], unit.adjusted)
              WHEN 'z' THEN coalesce(unit.classZ[$index], unit.z)
              WHEN 'gain' THEN coalesce(unit.classGain[$index], unit.gain)
              ELSE coalesce(unit.classImportance[$index], unit.importance) END AS value
// What could not be tested has null or NaN, and Neo4j would sort those first.
ORDER BY supported DESC, CASE WHEN value > -1e300 THEN value ELSE -1e300 END DESC,
         CASE WHEN value = 0 AND unit.lead IS NOT NULL THEN coalesce(unit.z, 0) ELSE 0 END DESC, unit.index
WITH unit.layer AS layer, collect(unit)[$offset..$offset + $first] AS page
ORDER BY layer
UNWIND page AS unit
RETURN collect(properties(unit))
