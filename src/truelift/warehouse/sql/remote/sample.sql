SELECT {{ pick }}(sampled) FROM (SELECT {{ value }} AS sampled FROM {{ relation }} WHERE {{ value }} IS NOT NULL LIMIT 1000) AS first_rows
