// The number of a source's interactions that are in the graph.
// $source: its id.
MATCH (:Pathlens)-[edge:actsOn|bindsTo {source: $source}]->()
RETURN count(edge)
