// Deletes a run and its units.
// $run: its name.
CALL () {
  MATCH (node:Pathlens {run: $run}) RETURN node
  UNION ALL
  MATCH (node:Pathlens {key: 'run/' + $run}) RETURN node
}
DETACH DELETE node
