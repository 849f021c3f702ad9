// The strongest flows from molecules into pathways
MATCH (state:State:Pathlens), (m:Unit:Pathlens {run: state.activeRun, layer: 0})-[f:feeds]->(p:Unit)
WHERE m.key STARTS WITH state.activeUid
RETURN m, f, p ORDER BY f.flow DESC LIMIT 40
