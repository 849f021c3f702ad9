// Deletes some units of a run that discard_run marked, and with the last ones the mark. No row if there is no mark.
// $first: the most units to delete.
MATCH (mark:Pathlens) USING INDEX SEEK mark:Pathlens(key)
WHERE mark.key STARTS WITH 'discarded/'
WITH mark LIMIT 1
CALL (mark) {
  MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
  WHERE unit.key STARTS WITH mark.uid + '/'
  WITH unit LIMIT $first
  DETACH DELETE unit
  RETURN count(*) AS deleted
}
FOREACH (_ IN CASE WHEN deleted < $first THEN [1] END | DELETE mark)
RETURN true
