// The directed edges between a PathGNN's genes.
// $rows: [source index, target index, flow, flow by class]. $uid: the run's uid.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/'
WITH unit ORDER BY unit.index
WITH collect(unit) AS units
UNWIND $rows AS row
WITH units[row[0]] AS source, units[row[1]] AS target, row
CREATE (source)-[:signals {flow: row[2], classFlow: row[3]}]->(target)
