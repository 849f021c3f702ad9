// Top molecules of the active run: the supported ones first, each part by importance
MATCH (m:Molecule:Pathlens) WHERE m.importance IS NOT NULL
RETURN m.displayName AS name, m.change AS change, m.importance AS importance, m.z AS z, m.q AS q
ORDER BY coalesce(q, 1) < 0.05 DESC, importance DESC LIMIT 25
