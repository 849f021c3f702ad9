// Deletes what discard_run set aside.
MATCH (node:Pathlens {run: ''}) USING INDEX SEEK node:Pathlens(run)
DETACH DELETE node
