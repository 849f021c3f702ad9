// The interactions of some pathways, as five lists: the molecules' keys, and for each interaction its source, its
// target, whether it is directed, and the numbers of its pathways.
// $source: the source's id. $wanted: a map from stId to a number. $binding: whether undirected ones count.
UNWIND keys($wanted) AS id
MATCH (pathway:Pathlens {key: $source + '/' + id})<-[:memberOf]-(molecule) USING INDEX SEEK pathway:Pathlens(key)
WITH collect(DISTINCT molecule) AS molecules
CALL (molecules) {
  UNWIND molecules AS molecule
  CALL (molecule) {
    MATCH (molecule)-[edge:actsOn]->(other) RETURN edge, other
    UNION ALL
    WITH molecule WHERE $binding
    MATCH (molecule)-[edge:bindsTo]->(other) RETURN edge, other
  }
  WITH molecule, edge, other WHERE edge.source = $source
  WITH molecule, edge, other, [id IN edge.pathways WHERE $wanted[id] IS NOT NULL | $wanted[id]] AS numbers
  WHERE size(numbers) > 0
  RETURN [collect(molecule.key), collect(other.key), collect(type(edge) = 'actsOn'), collect(numbers)] AS columns
}
RETURN [[molecule IN molecules | molecule.key]] + columns
