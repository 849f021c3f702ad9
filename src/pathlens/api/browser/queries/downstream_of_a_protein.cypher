// A molecule's routes with at least 2% of its share. Put a symbol in place of null, or it takes the leading one.
WITH null AS symbol
MATCH (m:Molecule:Pathlens) WHERE EXISTS { (m)-[:flowsTo]->() } AND (symbol IS NULL OR symbol IN m.symbols)
WITH m ORDER BY coalesce(m.q, 1) < 0.05 DESC, m.importance DESC LIMIT 1
MATCH path = (m)-[:flowsTo*]->()
WITH path, reduce(share = 1.0, edge IN relationships(path) | share * edge.share) AS share
ORDER BY share DESC
WITH collect([path, share]) AS routes
UNWIND [route IN routes WHERE route[1] >= 0.02 OR route = routes[0]] AS route
RETURN route[0] AS path
