// Deletes a source and its pathways.
// $source: its id.
CALL () {
  MATCH (node:Pathlens {source: $source}) RETURN node
  UNION ALL
  MATCH (node:Pathlens {key: 'source/' + $source}) RETURN node
}
DETACH DELETE node
