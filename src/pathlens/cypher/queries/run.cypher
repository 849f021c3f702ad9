// The record of one run, as JSON.
// $name: its name.
MATCH (run:Pathlens {key: 'run/' + $name})
RETURN run.record
