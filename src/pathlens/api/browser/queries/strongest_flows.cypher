// The strongest flows from molecules into pathways
MATCH (m:Molecule:Pathlens)-[f:flowsTo]->(p)
RETURN m, f, p ORDER BY f.flow DESC LIMIT 40
