// One gene in every run
MATCH (u:Unit:Pathlens)-[:represents]->(m:Molecule) WHERE 'APOB' IN m.symbols
RETURN u.run AS run, u.id AS input, u.importance AS importance, u.z AS z, u.q AS q ORDER BY z DESC
