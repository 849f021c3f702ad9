// Deletes what discard_run set aside.
MATCH (node:Pathlens {run: ''}) USING INDEX node:Pathlens(run)
DETACH DELETE node
