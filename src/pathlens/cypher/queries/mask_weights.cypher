// [row, stId, weight] for each edge of a signed source's mask. A row of several molecules takes their mean.
// $molecules: keys. $rows: the input row of each. $source: the source's id.
UNWIND range(0, size($molecules) - 1) AS i
MATCH (molecule:Pathlens {key: $molecules[i]})-[annotation:memberOf {source: $source}]->(pathway)
USING INDEX SEEK molecule:Pathlens(key)
WITH $rows[i] AS row, pathway.stId AS id, avg(annotation.weight) AS weight
RETURN collect([row, id, weight])
