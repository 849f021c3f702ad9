// [the source's database, [[source id, target id, directed, sign]]] between some inputs of a run, in the topology of a
// pathway; no row if none is loaded. The run's own source is taken before another.
// $uid: the run's uid. $sources: its sources' ids. $pathway: the pathway's stId. $ids: the inputs'.
MATCH (source:Source:Pathlens)
MATCH (pathway:Pathlens {key: source.id + '/' + $pathway}) USING INDEX SEEK pathway:Pathlens(key)
WHERE pathway.genes > 0
WITH source, pathway ORDER BY source.id IN $sources DESC, source.loaded DESC LIMIT 1
CALL (pathway) {
  MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
  WHERE unit.key STARTS WITH $uid + '/' AND unit.layer = 0 AND unit.id IN $ids
  WITH pathway, collect(unit {.id, .aliases}) AS units
  MATCH (pathway)<-[:memberOf]-(molecule)
  UNWIND [unit IN units WHERE any(name IN molecule.symbols + molecule.id WHERE toLower(name) IN unit.aliases)] AS unit
  RETURN collect([molecule, unit.id]) AS genes, collect(DISTINCT molecule) AS molecules
}
CALL (pathway, genes, molecules) {
  UNWIND molecules AS from
  MATCH (from)-[edge:actsOn|bindsTo]->(to)
  WHERE to IN molecules AND edge.source = pathway.source AND $pathway IN edge.pathways
  UNWIND [gene IN genes WHERE gene[0] = from | gene[1]] AS a
  UNWIND [gene IN genes WHERE gene[0] = to | gene[1]] AS b
  WITH a, b, type(edge) = 'actsOn' AS directed, sign(sum(edge.sign)) AS sign WHERE a <> b
  ORDER BY a, b, directed
  RETURN collect([a, b, directed, sign]) AS edges
}
RETURN [source.database, edges]
