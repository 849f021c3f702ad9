// How many of some molecules a source annotates.
// $molecules: keys. $source: the source's id.
UNWIND $molecules AS key
MATCH (molecule:Pathlens {key: key}) USING INDEX SEEK molecule:Pathlens(key)
WHERE EXISTS { (molecule)-[:memberOf {source: $source}]->(:Pathlens) }
RETURN count(molecule)
