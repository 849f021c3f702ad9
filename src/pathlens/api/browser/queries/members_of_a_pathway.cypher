// A pathway's measured members, the strongest evidence first. Put a name in place of null, or it takes a leading one.
WITH null AS name
MATCH (p:Pathway:Pathlens)<-[:flowsTo]-(below) WHERE p.displayName = name OR (name IS NULL AND below:Molecule)
WITH p ORDER BY coalesce(p.q, 1) < 0.05 DESC, p.importance DESC LIMIT 1
MATCH (p)<-[:flowsTo*0..]-(part)-[:hasEvent*0..]->()<-[:memberOf]-(m) WHERE m.importance IS NOT NULL
RETURN DISTINCT p.displayName AS pathway, m.displayName AS molecule, m.change AS change, m.q AS q ORDER BY q LIMIT 200
