{% from "common.sql" import is_padded %}
SELECT unit FROM (SELECT unit FROM {{ table }}{% if limit %} LIMIT {{ limit }}{% endif %}) AS ids WHERE {{ is_padded() }} LIMIT 1
