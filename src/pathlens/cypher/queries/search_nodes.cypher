// A page of a run's nodes that have some text as an identifier or in their name, the closest matches first.
// $uid: the run's uid. $text: in lower case. $first, $offset: the page.
// $genes: a map from lower-case symbols to true if the text is another name of that gene, and false if a part of one.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND unit.node = unit.index
WITH unit, [alias IN unit.aliases | $genes[alias]] AS called
WITH unit, CASE WHEN $text IN unit.aliases THEN 0 WHEN true IN called THEN 1 WHEN toLower(unit.name) CONTAINS $text THEN 2
                WHEN any(each IN called WHERE NOT each) THEN 3 END AS distance
WHERE distance IS NOT NULL
WITH unit ORDER BY distance, unit.importance DESC, unit.index SKIP $offset LIMIT $first
RETURN collect(properties(unit))
