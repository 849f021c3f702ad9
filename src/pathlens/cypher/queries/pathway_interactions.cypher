// [key, a page of its interactions] for some pathways.
// $keys: theirs. $first, $offset: the page. $most: the most interactions in all.
UNWIND $keys AS key
MATCH (pathway:Pathlens {key: key}) USING INDEX SEEK pathway:Pathlens(key)
CALL (pathway) {
  MATCH (pathway)<-[:memberOf]-(source:Pathlens)-[edge:actsOn|bindsTo]->(target:Pathlens)
  WHERE edge.source = pathway.source AND pathway.stId IN edge.pathways
  RETURN source, edge, target ORDER BY type(edge), source.key, target.key, edge.type SKIP $offset LIMIT $first
}
WITH key, source, edge, target LIMIT $most
WITH key, collect({source: properties(source), target: properties(target), type: edge.type, sign: edge.sign,
                   directed: type(edge) = 'actsOn'}) AS page
RETURN collect([key, page])
