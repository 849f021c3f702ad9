// All sources, in the order of their loading.
MATCH (source:Source:Pathlens)
WITH source ORDER BY source.loaded
RETURN collect(properties(source))
