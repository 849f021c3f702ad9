// $rows: [source index, target index, flow, flow by class]. $uid: the run's uid.
UNWIND $rows AS row
MATCH (source:Pathlens {key: $uid + '/' + toString(row[0])}) USING INDEX SEEK source:Pathlens(key)
MATCH (target:Pathlens {key: $uid + '/' + toString(row[1])}) USING INDEX SEEK target:Pathlens(key)
CREATE (source)-[:feeds {flow: row[2], classFlow: row[3]}]->(target)
