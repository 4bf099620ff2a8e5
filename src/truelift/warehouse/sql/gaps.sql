SELECT
  {% for name in names %}
  COUNT(*) - COUNT({{ name }}) AS {{ name }}{% if not loop.last %},{% endif +%}
  {% endfor %}
FROM (SELECT {{ names }} FROM {{ table.name }} LIMIT {{ limit }}) AS first_rows
