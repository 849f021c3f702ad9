// The record of one run, as JSON.
// $name: its name.
MATCH (run:Pathlens {key: 'run/' + $name}) USING INDEX SEEK run:Pathlens(key)
RETURN run.record
