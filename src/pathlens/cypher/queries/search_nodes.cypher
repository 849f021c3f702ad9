// A page of a run's nodes that have some text in their name or as an identifier, exact matches first.
// $uid: the run's uid. $text: in lower case. $first, $offset: the page.
MATCH (unit:Pathlens) USING INDEX SEEK unit:Pathlens(key)
WHERE unit.key STARTS WITH $uid + '/' AND unit.node = unit.index AND ($text IN unit.aliases OR toLower(unit.name) CONTAINS $text)
WITH unit ORDER BY $text IN unit.aliases DESC, unit.importance DESC, unit.index SKIP $offset LIMIT $first
RETURN collect(properties(unit))
