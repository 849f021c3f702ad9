// Deletes a run, and leaves a mark by which delete_discarded finds its units: they may be too many for one transaction.
// $uid: the run's uid.
OPTIONAL MATCH (run:Run:Pathlens {uid: $uid})
DETACH DELETE run
WITH count(*) AS _
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/'
WITH unit LIMIT 1
MERGE (mark:Pathlens {key: 'discarded/' + $uid})
SET mark.uid = $uid
