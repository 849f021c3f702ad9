// Creates the molecules that no earlier source brought.
// $rows: maps of key, namespace, id, displayName and other identifiers.
UNWIND $rows AS row
MERGE (molecule:Pathlens {key: row.key})
ON CREATE SET molecule:Molecule, molecule += row
