// $rows: maps of key, stId, displayName and depths. $source: the source's id.
// $tree: whether the source has a hierarchy.
UNWIND $rows AS row
CREATE (pathway:Pathlens:Pathway)
SET pathway = row, pathway.source = $source
WITH pathway WHERE $tree AND pathway.depths = [1]
SET pathway:TopLevelPathway
