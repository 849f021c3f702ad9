// Deletes the molecules to which nothing refers any more.
MATCH (molecule:Molecule:Pathlens)
WHERE NOT EXISTS { (molecule)--() }
DELETE molecule
