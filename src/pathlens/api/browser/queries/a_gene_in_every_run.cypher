// One gene in every run. Put a symbol in place of null; as it stands, it takes the active run's leading molecule.
WITH null AS symbol
MATCH (m:Molecule:Pathlens) WHERE symbol IN m.symbols OR (symbol IS NULL AND m.importance IS NOT NULL)
WITH m ORDER BY coalesce(m.q, 1) < 0.05 DESC, m.importance DESC LIMIT 1
MATCH (same:Molecule:Pathlens)<-[:represents]-(u:Unit) WHERE same.displayName = m.displayName
RETURN DISTINCT u.run AS run, u.name AS molecule, u.change AS change, u.q AS q, u.importance AS importance ORDER BY q
