// The names of the runs that use a source.
// $source: its id.
MATCH (run:Pathlens)-[:uses]->(:Pathlens {key: 'source/' + $source})
RETURN collect(run.name)
