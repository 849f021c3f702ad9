// $rows: [source index, target index, flow, flow by class]. $uid: the run's uid.
// One scan of the run's units costs far less than two lookups for each edge.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/'
WITH unit ORDER BY unit.index
WITH collect(unit) AS units
UNWIND $rows AS row
WITH units[row[0]] AS source, units[row[1]] AS target, row
CREATE (source)-[:feeds {flow: row[2], classFlow: row[3]}]->(target)
