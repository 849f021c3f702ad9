// $rows: [molecule key, [[pathway key, direct, isoform only, weight or null]]]. $source: the source's id.
UNWIND $rows AS row
MATCH (molecule:Pathlens {key: row[0]}) USING INDEX SEEK molecule:Pathlens(key)
UNWIND row[1] AS annotation
MATCH (pathway:Pathlens {key: annotation[0]}) USING INDEX SEEK pathway:Pathlens(key)
CREATE (molecule)-[:memberOf {
  source: $source, direct: annotation[1], isoformOnly: annotation[2], weight: annotation[3]
}]->(pathway)
