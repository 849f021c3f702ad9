// Upstream of a pathway, the strongest flows first
MATCH (state:State:Pathlens), (end:Unit:Pathlens {run: state.activeRun, name: 'Plasma lipoprotein remodeling'})
WHERE end.key STARTS WITH state.activeUid
MATCH path = (:Unit {layer: 0})-[:feeds*]->(end)
RETURN path ORDER BY relationships(path)[0].flow DESC LIMIT 50
