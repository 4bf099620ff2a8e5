SELECT COUNT(*), COUNT({{ key }}) - COUNT(DISTINCT {{ key }})
FROM (SELECT {{ key }} FROM {{ relation }}{% if limit %} LIMIT {{ limit }}{% endif %})
