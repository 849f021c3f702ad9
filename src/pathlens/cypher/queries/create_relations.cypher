// $rows: [parent key, child key].
UNWIND $rows AS row
MATCH (parent:Pathlens {key: row[0]}) USING INDEX SEEK parent:Pathlens(key)
MATCH (child:Pathlens {key: row[1]}) USING INDEX SEEK child:Pathlens(key)
CREATE (parent)-[:hasEvent]->(child)
