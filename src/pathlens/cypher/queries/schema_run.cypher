// Finds the units of a run.
CREATE INDEX pathlens_run IF NOT EXISTS FOR (node:Pathlens) ON (node.run)
