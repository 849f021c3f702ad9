// [key, name, a pathway's source, identifiers joined by tabs] of every pathway and molecule, the shortest names first.
CALL () {
  MATCH (node:Pathway:Pathlens) RETURN node, node.stId AS ids
  UNION ALL
  MATCH (node:Molecule:Pathlens)
  RETURN node, reduce(ids = node.key, id IN [node.id] + node.symbols + node.uniprot + node.entrez + node.ensembl | ids + '\t' + id) AS ids
}
WITH node, ids ORDER BY size(node.displayName), node.key DESC
RETURN collect([node.key, node.displayName, node.source, ids])
