// The uid of the run whose importances stand on molecules and pathways, whichever workspace it belongs to.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
RETURN state.activeUid
