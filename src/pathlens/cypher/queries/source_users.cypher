// The names of the runs that use a source.
// $source: its id.
MATCH (source:Pathlens {key: 'source/' + $source})<-[:uses]-(run:Pathlens) USING INDEX SEEK source:Pathlens(key)
RETURN collect(run.name)
