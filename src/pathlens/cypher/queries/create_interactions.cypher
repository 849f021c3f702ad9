// $rows: [source key, target key, directed, type, sign, stIds of its pathways]. $source: the knowledge source's id.
UNWIND $rows AS row
MATCH (source:Pathlens {key: row[0]}) USING INDEX SEEK source:Pathlens(key)
MATCH (target:Pathlens {key: row[1]}) USING INDEX SEEK target:Pathlens(key)
FOREACH (_ IN CASE WHEN row[2] THEN [1] ELSE [] END |
  CREATE (source)-[:actsOn {source: $source, type: row[3], sign: row[4], pathways: row[5]}]->(target))
FOREACH (_ IN CASE WHEN row[2] THEN [] ELSE [1] END |
  CREATE (source)-[:bindsTo {source: $source, type: row[3], sign: row[4], pathways: row[5]}]->(target))
