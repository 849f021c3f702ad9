// Deletes some interactions of a source that is not loaded, and says how many. They are left by its removal, or by a
// load that broke off.
// $source: its id.
OPTIONAL MATCH (loaded:Pathlens {key: 'source/' + $source}) USING INDEX SEEK loaded:Pathlens(key)
WITH loaded WHERE loaded IS NULL
MATCH (:Pathlens)-[edge:actsOn|bindsTo {source: $source}]->()
WITH edge LIMIT 100000
DELETE edge
RETURN count(edge)
