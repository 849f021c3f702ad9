// A pathway, its parts and their measured members
MATCH path = (:Pathway:Pathlens {displayName: 'Plasma lipoprotein remodeling'})-[:hasEvent*0..]->()<-[:memberOf]-(m)
WHERE m.importance IS NOT NULL
RETURN path LIMIT 200
