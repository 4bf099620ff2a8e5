{#- The most common values of one text column, with their rows and how many of those fill each other column. #}
SELECT
  {{ name }},
  {% for other in others %}
  COUNT({% if other in marks %}{{ other }}{% else %}CASE WHEN UPPER({{ other }}) NOT IN ({{ BLANKS }}, 'NONE') THEN 1 END{% endif %}) AS filled_{{ loop.index0 }},
  {% endfor %}
  COUNT(*) AS n
FROM (SELECT {{ ([name] + others) | unique | list }} FROM {{ relation }}{% if sample %} LIMIT {{ sample }}{% endif %}) AS counted_rows
WHERE UPPER({{ name }}) NOT IN ({{ BLANKS }})
GROUP BY {{ name }}
ORDER BY COUNT(*) DESC, {{ name }}
LIMIT {{ limit }}
