// The properties of some pathways and molecules.
// $keys: theirs.
UNWIND $keys AS key
MATCH (node:Pathlens {key: key}) USING INDEX SEEK node:Pathlens(key)
RETURN collect(properties(node))
