// Puts a run's values on the molecules and pathways: a pathway's highest unit's, a molecule's most important input's.
// $run, $uid: its name and uid.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
SET state.activeRun = $run, state.activeUid = $uid
WITH state
MATCH (unit:Pathlens)-[:represents]->(known:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND unit.node = unit.index
WITH known, unit ORDER BY unit.importance DESC, unit.index
WITH known, collect(unit)[0] AS unit
SET known += unit {.importance, .spread, .adjusted, .layer, .gain, .z, .q, .igZ, activeRun: $run}
