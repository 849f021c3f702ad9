// Finds the pathways of a source.
CREATE INDEX pathlens_source IF NOT EXISTS FOR (node:Pathlens) ON (node.source)
