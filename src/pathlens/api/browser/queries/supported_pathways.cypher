// Supported pathways, with the members that carry them
MATCH (state:State:Pathlens), (u:Unit:Pathlens {run: state.activeRun})
WHERE u.key STARTS WITH state.activeUid AND u.group IS NOT NULL
RETURN u.group AS group, u.name AS pathway, u.z AS z, u.q AS q, u.carriers AS carriers ORDER BY group, z DESC LIMIT 50
