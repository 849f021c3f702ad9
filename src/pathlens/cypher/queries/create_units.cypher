// $rows: [properties, keys of the molecules or pathways represented]. $run, $uid: the run's name and uid.
UNWIND $rows AS row
CREATE (unit:Pathlens:Unit)
SET unit = row[0], unit.run = $run, unit.key = $uid + '/' + toString(row[0].index)
WITH unit, row[1] AS keys
UNWIND keys AS key
MATCH (known:Pathlens {key: key}) USING INDEX SEEK known:Pathlens(key)
CREATE (unit)-[:represents]->(known)
