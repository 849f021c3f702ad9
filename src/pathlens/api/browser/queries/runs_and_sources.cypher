// Runs and the knowledge that they use
MATCH path = (:Run:Pathlens)-[:uses]->(:Source)
RETURN path
