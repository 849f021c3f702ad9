// $rows: [properties, keys of the molecules or pathways represented].
UNWIND $rows AS row
CREATE (unit:Pathlens:Unit)
SET unit = row[0]
WITH unit, row[1] AS keys
UNWIND keys AS key
MATCH (known:Pathlens {key: key}) USING INDEX SEEK known:Pathlens(key)
CREATE (unit)-[:represents]->(known)
