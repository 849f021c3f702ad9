// A page of each layer's nodes, by falling importance.
// $run: its name. $layer: one layer, or null for all. $index: a class's position, or null for the mean.
// $by: 'importance' or 'adjusted'. $first, $offset: the page.
MATCH (unit:Pathlens {run: $run}) USING INDEX unit:Pathlens(run)
WHERE ($layer IS NULL OR unit.layer = $layer) AND unit.node = unit.index
WITH unit, CASE $by WHEN 'adjusted' THEN coalesce(unit.classAdjusted[$index], unit.adjusted)
                    ELSE coalesce(unit.classImportance[$index], unit.importance) END AS value
ORDER BY value DESC, unit.index
WITH unit.layer AS layer, collect(unit)[$offset..$offset + $first] AS page
ORDER BY layer
UNWIND page AS unit
RETURN collect(properties(unit))
