SELECT DISTINCT {{ value }} FROM {{ relation }} WHERE {{ value }} <> '' ORDER BY 1 LIMIT {{ limit }}
