// The records of runs, the newest first.
// $first, $offset: the page.
MATCH (run:Run:Pathlens)
WITH run ORDER BY run.created DESC, run.name SKIP $offset LIMIT $first
RETURN collect(run.record)
