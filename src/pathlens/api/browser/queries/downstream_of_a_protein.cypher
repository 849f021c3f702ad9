// Downstream of a protein
MATCH (state:State:Pathlens), (start:Unit:Pathlens {run: state.activeRun, name: 'APOB'})
WHERE start.key STARTS WITH state.activeUid
MATCH path = (start)-[:feeds*]->(:Unit)
RETURN path LIMIT 200
