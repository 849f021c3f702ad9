// Takes the active run's values off the molecules and pathways.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
CALL (state) {
  MATCH (unit:Pathlens)-[:represents]->(known:Pathlens) USING INDEX SEEK unit:Pathlens(key)
  WHERE unit.key STARTS WITH state.activeUid + '/'
  REMOVE known.activeRun, known.importance, known.spread, known.adjusted, known.layer, known.gain, known.z, known.q,
         known.igZ
}
REMOVE state.activeRun, state.activeUid
