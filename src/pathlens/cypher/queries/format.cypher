// The format of the graph; no row if pathlens has not used this database.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
RETURN state.format
