"""The Neo4j Community server that pathlens runs when the user names none."""
