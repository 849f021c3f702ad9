// Frees the name and keys of a run and its units, and sets them aside under a name that no run can have.
// $run: its name.
CALL () {
  MATCH (node:Pathlens {run: $run}) USING INDEX SEEK node:Pathlens(run)
  RETURN node
  UNION ALL
  MATCH (node:Pathlens {key: 'run/' + $run}) USING INDEX SEEK node:Pathlens(key)
  RETURN node
}
SET node.run = ''
REMOVE node.key
