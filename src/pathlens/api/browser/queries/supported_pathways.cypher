// Supported pathways by finding, each in the class of its strongest evidence, with the members that carry it
MATCH (state:State:Pathlens)
OPTIONAL MATCH (u:Unit:Pathlens {run: state.activeRun})
WHERE u.key STARTS WITH state.activeUid AND u.group IS NOT NULL
RETURN u.group AS group, coalesce(u.name, 'none is supported') AS pathway, u.change AS change,
       u.z AS z, u.q AS q, u.carriers AS carriers
ORDER BY group, u.lead, u.rank, z DESC LIMIT 100
