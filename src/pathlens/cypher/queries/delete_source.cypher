// Deletes a source and its pathways.
// $source: its id.
CALL () {
  MATCH (node:Pathlens {source: $source}) USING INDEX SEEK node:Pathlens(source)
  RETURN node
  UNION ALL
  MATCH (node:Pathlens {key: 'source/' + $source}) USING INDEX SEEK node:Pathlens(key)
  RETURN node
}
DETACH DELETE node
