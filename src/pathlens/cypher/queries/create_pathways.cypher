// $rows: maps of key, stId, displayName and depths. $source: the source's id.
UNWIND $rows AS row
CREATE (pathway:Pathlens:Pathway)
SET pathway = row, pathway.source = $source
WITH pathway WHERE pathway.depths = [1]
SET pathway:TopLevelPathway
