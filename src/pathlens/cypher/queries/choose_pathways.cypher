// [stId, name] of a source's pathways: the listed ones, or else those of a size.
// $source: the source's id. $ids: a list of stIds, or null. $least, $most: the bounds on the number of genes.
MATCH (pathway:Pathlens {source: $source}) USING INDEX SEEK pathway:Pathlens(source)
WHERE CASE WHEN $ids IS NULL THEN $least <= pathway.genes <= $most ELSE pathway.stId IN $ids END
WITH pathway ORDER BY pathway.stId
RETURN collect([pathway.stId, pathway.displayName])
