// Downstream of a protein
MATCH (state:State:Pathlens), (start:Unit:Pathlens {run: state.activeRun, name: 'APOB'})
MATCH path = (start)-[:feeds*]->(:Unit)
RETURN path LIMIT 200
