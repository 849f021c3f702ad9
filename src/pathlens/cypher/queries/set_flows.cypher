// Joins molecules and pathways by a run's edges. Share enters a pathway at its lowest unit and passes through its copies.
// A molecule takes its most important input's edges. Of a pathway in two sources, the one with the topology takes them.
// $uid: the run's uid.
MATCH (unit:Pathlens)-[:represents]->(known:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/'
WITH unit, known ORDER BY known.genes IS NULL, known.key
WITH unit, collect(known) AS stood
UNWIND CASE unit.layer WHEN 0 THEN stood ELSE stood[..1] END AS known
WITH known, unit ORDER BY unit.layer, unit.importance DESC, unit.index
WITH known, collect(unit)[0] AS entry
MATCH (entry) ((lower)-[copied:feeds]->(upper) WHERE upper.node = lower.node)* ()-[edge:feeds]->(next)
WHERE next.node <> entry.node
WITH known, next, sum(edge.flow) AS flow, sum(reduce(share = edge.share, each IN copied | share * each.share)) AS share
WITH next, collect([known, flow, share]) AS arrivals
MATCH (next)-[:represents]->(pathway)
WITH next, arrivals, pathway ORDER BY pathway.genes IS NULL, pathway.key
WITH next, arrivals, collect(pathway)[0] AS pathway
UNWIND arrivals AS arrival
WITH pathway, arrival[0] AS known, arrival[1] AS flow, arrival[2] AS share WHERE share > 0
CREATE (known)-[:flowsTo {flow: flow, share: share,
                          percent: CASE WHEN share < 0.005 THEN '<1' ELSE toString(toInteger(round(100 * share))) END + '%'}]->(pathway)
