// [name, uid] of every run, the newest first.
MATCH (run:Run:Pathlens)
WITH run ORDER BY run.created DESC, run.name
RETURN collect([run.name, run.uid])
