// Puts a run's values on the molecules and pathways: a pathway's highest unit's, a molecule's most important input's.
// A supported one gets its direction as a label too, since Neo4j Browser colours by label alone.
// $run, $uid: its name and uid. $level: the q below which a node is supported.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
SET state.activeRun = $run, state.activeUid = $uid
WITH state
MATCH (unit:Pathlens)-[:represents]->(known:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND unit.node = unit.index
WITH known, unit ORDER BY unit.importance DESC, unit.index
WITH known, collect(unit)[0] AS unit
WITH known, unit, CASE WHEN unit.q < $level THEN unit.effect END AS effect
SET known += unit {.importance, .spread, .adjusted, .layer, .gain, .z, .q, .igZ, .effect, .change, activeRun: $run,
                   arrow: ['↓', '↕', '↑'][effect + 1]}
FOREACH (_ IN CASE effect WHEN 1 THEN [1] END | SET known:Up)
FOREACH (_ IN CASE effect WHEN -1 THEN [1] END | SET known:Down)
FOREACH (_ IN CASE effect WHEN 0 THEN [1] END | SET known:BothWays)
