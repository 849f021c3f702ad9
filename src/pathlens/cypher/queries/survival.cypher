// The nodes of a run that have survival curves, by falling importance.
// $run: its name.
MATCH (unit:Pathlens {run: $run}) USING INDEX SEEK unit:Pathlens(run)
WHERE unit.survival IS NOT NULL
WITH unit ORDER BY unit.importance DESC, unit.index
RETURN collect(properties(unit))
