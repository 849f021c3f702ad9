// The pathways of the two latest runs, side by side
MATCH (r:Run:Pathlens) WITH r ORDER BY r.created DESC LIMIT 2
MATCH (u:Unit:Pathlens {run: r.name}) WHERE u.key STARTS WITH r.uid AND u.layer > 0 AND u.node = u.index
WITH u.name AS pathway, collect(u.run) AS runs, collect(u.z) AS z, collect(u.importance) AS importance, min(u.importance) AS least
WHERE size(runs) = 2
RETURN pathway, runs, importance, z ORDER BY least DESC LIMIT 25
