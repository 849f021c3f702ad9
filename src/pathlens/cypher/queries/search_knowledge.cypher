// A page of the pathways and molecules that have an identifier or a part of a name, exact matches first.
// $text: what is sought. $exact: whether parts of names are left out. $source: a source's id, or null.
// $first, $offset: the page.
WITH toUpper($text) AS text
CALL () {
  MATCH (node:Pathway:Pathlens) WHERE $source IS NULL OR node.source = $source RETURN node
  UNION ALL
  MATCH (node:Molecule:Pathlens) RETURN node
}
WITH node, text, toUpper(node.displayName) AS name
WITH node, name, text, name = text OR toUpper(coalesce(node.stId, node.key)) = text OR toUpper(coalesce(node.id, '')) = text
     OR text IN coalesce(node.symbols + node.uniprot + node.entrez + node.ensembl, []) AS same
WHERE same OR (NOT $exact AND name CONTAINS text)
WITH node, same ORDER BY same DESC, size(name), node.key DESC SKIP $offset LIMIT $first
RETURN collect(properties(node))
