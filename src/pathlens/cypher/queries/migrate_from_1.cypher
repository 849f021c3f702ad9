// From format 1, in which a run was known by its name alone. Workspaces claim their runs as they connect.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
WHERE state.format = 1
OPTIONAL MATCH (run:Run:Pathlens {name: state.activeRun})
SET state.format = 2, state.activeUid = run.uid
