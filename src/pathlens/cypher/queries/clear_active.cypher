// Takes the active run's values off the molecules and pathways.
MATCH (state:Pathlens {key: 'state'})
CALL (state) {
  MATCH (:Pathlens {run: state.activeRun})-[:represents]->(known:Pathlens)
  REMOVE known.activeRun, known.importance, known.spread, known.adjusted, known.layer, known.gain, known.z, known.q
}
REMOVE state.activeRun
