// The shortest names in a run that contain some text.
// $run: its name. $text: in lower case.
MATCH (unit:Pathlens {run: $run}) USING INDEX unit:Pathlens(run)
WHERE toLower(unit.name) CONTAINS $text
WITH DISTINCT unit.name AS name ORDER BY size(name), name LIMIT 5
RETURN collect(name)
