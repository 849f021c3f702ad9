// $run: the run's properties, name among them. $sources: the ids of the sources that it uses.
// $workspace: the id of its workspace.
CREATE (run:Pathlens:Run)
SET run = $run, run.workspace = $workspace, run.key = 'run/' + $workspace + '/' + $run.name
WITH run
UNWIND $sources AS id
MATCH (source:Pathlens {key: 'source/' + id}) USING INDEX SEEK source:Pathlens(key)
CREATE (run)-[:uses]->(source)
