// Every node of ours has a key. The constraint is on our own label, so it binds no other data on the server.
CREATE CONSTRAINT pathlens_key IF NOT EXISTS FOR (node:Pathlens) REQUIRE node.key IS UNIQUE
