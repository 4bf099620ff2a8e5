SELECT DISTINCT {{ value }} FROM {{ relation }} WHERE {{ value }} IS NOT NULL ORDER BY 1 LIMIT {{ limit }}
