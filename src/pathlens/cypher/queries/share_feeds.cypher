// Gives each edge of a run its share of what leaves its unit: by flow, and equally where there is none.
// $uid: the run's uid.
MATCH (unit:Pathlens)-[edge:feeds]->() USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND edge.share IS NULL
WITH unit, collect(edge) AS edges, sum(edge.flow) AS outflow
UNWIND edges AS edge
SET edge.share = CASE WHEN outflow > 0 THEN edge.flow / outflow ELSE 1.0 / size(edges) END
