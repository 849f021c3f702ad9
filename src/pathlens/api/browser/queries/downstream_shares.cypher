// The share of a molecule that reaches each pathway, as `downstream` gives it. Put a symbol in place of null.
WITH null AS symbol
MATCH (m:Molecule:Pathlens) WHERE EXISTS { (m)-[:flowsTo]->() } AND (symbol IS NULL OR symbol IN m.symbols)
WITH m ORDER BY coalesce(m.q, 1) < 0.05 DESC, m.importance DESC LIMIT 1
MATCH (m)-[route:flowsTo*]->(p)
RETURN m.displayName AS molecule, p.stId AS id, p.displayName AS pathway,
       sum(reduce(share = 1.0, edge IN route | share * edge.share)) AS share
ORDER BY share DESC
