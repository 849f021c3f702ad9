// The ways down the hierarchy to a pathway, each from a root to one of its parents.
// $key: the pathway's. $first: the most ways.
MATCH (pathway:Pathlens {key: $key}) USING INDEX SEEK pathway:Pathlens(key)
MATCH path = (:TopLevelPathway:Pathlens)-[:hasEvent*]->(pathway)
WITH path LIMIT $first
RETURN collect([each IN nodes(path)[..-1] | properties(each)])
