// [stId, name, parents' stIds] of some pathways of a hierarchy and of all their ancestors.
// $source: the hierarchy's id. $ids: stIds; those that it lacks are passed over.
UNWIND $ids AS id
MATCH (start:Pathlens {key: $source + '/' + id}) USING INDEX SEEK start:Pathlens(key)
MATCH (start)<-[:hasEvent*0..]-(pathway:Pathlens)
WITH DISTINCT pathway
RETURN collect([pathway.stId, pathway.displayName, [(pathway)<-[:hasEvent]-(parent:Pathlens) | parent.stId]])
