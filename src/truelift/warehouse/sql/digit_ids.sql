{% from "common.sql" import is_digits, is_padded %}
SELECT unit FROM (SELECT unit FROM {{ table }}{% if limit %} LIMIT {{ limit }}{% endif %}) AS ids WHERE {{ is_padded() if padded else is_digits() }} LIMIT 1
