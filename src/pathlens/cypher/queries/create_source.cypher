// Creates a source's own node; no row if it is there already.
// $source: its properties, id among them.
OPTIONAL MATCH (present:Pathlens {key: 'source/' + $source.id}) USING INDEX SEEK present:Pathlens(key)
WITH present WHERE present IS NULL
CREATE (source:Pathlens:Source)
SET source = $source, source.key = 'source/' + $source.id, source.loaded = timestamp()
RETURN true
