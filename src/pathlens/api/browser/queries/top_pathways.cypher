// Top pathways of the active run
MATCH (p:Pathway:Pathlens) WHERE p.importance IS NOT NULL
RETURN p ORDER BY p.importance DESC LIMIT 25
