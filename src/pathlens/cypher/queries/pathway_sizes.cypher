// [stId, number of molecules] of a source's pathways, with those of their parts. Small molecules do not count, and of
// several kinds of identifier the commonest does.
// $source: the source's id.
MATCH (pathway:Pathlens {source: $source}) USING INDEX SEEK pathway:Pathlens(source)
CALL (pathway) {
  MATCH (pathway)-[:hasEvent*0..]->(part:Pathlens)
  WITH DISTINCT part
  MATCH (part)<-[:memberOf]-(molecule)
  WITH DISTINCT molecule
  WITH molecule.namespace AS namespace, count(*) AS molecules WHERE namespace <> 'chebi'
  RETURN coalesce(max(molecules), 0) AS size
}
RETURN collect([pathway.stId, size])
