SELECT COUNT(id) AS filled, COUNT(DISTINCT id) AS distinct_ids
FROM (SELECT NULLIF(CAST({{ key }} AS VARCHAR), '') AS id FROM {{ relation }} LIMIT {{ limit }}) AS first_rows
