// Whether a source's members have weights. Either all have one, or none.
// $source: the source's id.
MATCH (pathway:Pathlens {source: $source})<-[annotation:memberOf]-() USING INDEX SEEK pathway:Pathlens(source)
WITH annotation LIMIT 1
RETURN count(annotation.weight) > 0
