SELECT COUNT(*) AS seen, COUNT({{ key }}) - COUNT(DISTINCT {{ key }}) AS repeats
FROM (SELECT {{ key }} FROM {{ relation }}{% if limit %} LIMIT {{ limit }}{% endif %}) AS first_rows
