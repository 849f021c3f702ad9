// $run: the run's properties, name among them. $sources: the ids of the sources that it uses.
CREATE (run:Pathlens:Run)
SET run = $run, run.key = 'run/' + $run.name
WITH run
UNWIND $sources AS id
MATCH (source:Pathlens {key: 'source/' + id}) USING INDEX SEEK source:Pathlens(key)
CREATE (run)-[:uses]->(source)
