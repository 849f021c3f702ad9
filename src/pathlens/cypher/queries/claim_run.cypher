// Makes a run that is in the graph this workspace's, and says whether it is there. A uid names one content, so the
// workspace has been moved or copied, or the run was written before runs had a workspace.
// $uid: the run's uid. $workspace: the workspace's id.
OPTIONAL MATCH (run:Run:Pathlens {uid: $uid})
SET run.workspace = $workspace, run.key = 'run/' + $workspace + '/' + run.name
RETURN run IS NOT NULL
