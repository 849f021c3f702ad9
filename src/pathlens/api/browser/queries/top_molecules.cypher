// Top molecules of the active run
MATCH (m:Molecule:Pathlens) WHERE m.importance IS NOT NULL
RETURN m.displayName AS name, m.importance AS importance, m.z AS z, m.q AS q ORDER BY importance DESC LIMIT 25
