// Deletes a run and its units.
// $run: its name.
CALL () {
  MATCH (node:Pathlens {run: $run}) USING INDEX node:Pathlens(run)
  RETURN node
  UNION ALL
  MATCH (node:Pathlens {key: 'run/' + $run}) USING INDEX node:Pathlens(key)
  RETURN node
}
DETACH DELETE node
