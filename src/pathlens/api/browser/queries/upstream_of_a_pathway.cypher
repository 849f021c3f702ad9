// The routes that bring most into a pathway. Put a name in place of null, or it takes a leading one.
WITH null AS name
MATCH (p:Pathway:Pathlens)<-[:flowsTo]-(below) WHERE p.displayName = name OR (name IS NULL AND below:Molecule)
WITH p ORDER BY coalesce(p.q, 1) < 0.05 DESC, p.importance DESC LIMIT 1
MATCH path = (m:Molecule)-[:flowsTo*]->(p)
RETURN path ORDER BY relationships(path)[0].flow DESC LIMIT 25
