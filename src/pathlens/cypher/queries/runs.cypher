// [name, uid, whether it is claimed, record] of a workspace's runs, the newest first. A run of format 1 that no
// workspace has claimed is listed for all, unless they have one of its name.
// $workspace: its id. $name: one run's, or null for all. $records: whether the records are wanted.
MATCH (run:Run:Pathlens)
WHERE coalesce(run.workspace, $workspace) = $workspace AND coalesce($name, run.name) = run.name
WITH run ORDER BY run.workspace IS NULL
WITH run.name AS name, collect(run)[0] AS run ORDER BY run.created DESC, name
RETURN collect([name, run.uid, run.workspace IS NOT NULL, CASE WHEN $records THEN run.record END])
