// Every edge that a node reaches against the arrows. Parameters and result: as in downstream.cypher.
MATCH (start:Pathlens {run: $run}) USING INDEX SEEK start:Pathlens(run)
WHERE start.node = $node
MATCH (start)<-[:feeds*0..]-(unit:Pathlens)
WITH DISTINCT unit
MATCH (unit)<-[edge:feeds]-(next:Pathlens)
RETURN collect([unit.index, unit.node, next.index, next.node, coalesce(edge.classFlow[$index], edge.flow)])
