// Frees the keys of a run and its units, and sets them aside under a name that no run can have.
// $uid: the run's uid.
CALL () {
  MATCH (node:Pathlens) USING INDEX SEEK node:Pathlens(key)
  WHERE node.key STARTS WITH $uid + '/'
  RETURN node
  UNION ALL
  MATCH (node:Run:Pathlens {uid: $uid})
  RETURN node
}
SET node.run = ''
REMOVE node.key
