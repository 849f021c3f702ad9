// $rows: [parent key, child key].
UNWIND $rows AS row
MATCH (parent:Pathlens {key: row[0]})
MATCH (child:Pathlens {key: row[1]})
CREATE (parent)-[:hasEvent]->(child)
