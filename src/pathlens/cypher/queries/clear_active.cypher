// Takes the active run's values and flows off the molecules and pathways.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
CALL (state) {
  MATCH (unit:Pathlens)-[:represents]->(known:Pathlens) USING INDEX SEEK unit:Pathlens(key)
  WHERE unit.key STARTS WITH state.activeUid + '/'
  WITH DISTINCT known
  REMOVE known.activeRun, known.importance, known.spread, known.adjusted, known.layer, known.gain, known.z, known.q,
         known.igZ, known.effect, known.change, known.arrow, known:Up:Down:BothWays
  WITH known
  MATCH (known)-[edge:flowsTo]->()
  DELETE edge
}
REMOVE state.activeRun, state.activeUid
