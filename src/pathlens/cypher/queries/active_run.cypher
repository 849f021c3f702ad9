// The name of the run whose importances stand on molecules and pathways.
MATCH (state:Pathlens {key: 'state'}) USING INDEX SEEK state:Pathlens(key)
RETURN state.activeRun
