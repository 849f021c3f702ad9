// Takes the lock that writers queue for, until the transaction ends.
// $format: the format to record in a new graph.
MERGE (state:Pathlens {key: 'state'})
ON CREATE SET state:State, state.format = $format
SET state.writes = coalesce(state.writes, 0) + 1
