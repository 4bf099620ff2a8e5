{#- What the first rows of some text columns look like, in counts alone. #}
{% macro filled(name) %}UPPER({{ name }}) NOT IN ({{ BLANKS }}){% endmacro %}
SELECT
  {% for name in names %}
  COUNT(CASE WHEN {{ filled(name) }} THEN 1 END) AS filled_{{ name }},
  COUNT(DISTINCT CASE WHEN {{ filled(name) }} THEN {{ name }} END) AS distinct_{{ name }},
  COUNT(CASE WHEN LOWER({{ name }}) IN ({{ YES }}, {{ NO }}) THEN 1 END) AS flags_{{ name }},
  COUNT(CASE WHEN LOWER({{ name }}) = 'control' THEN 1 END) AS controls_{{ name }},
  COUNT(CASE WHEN SUBSTR({{ name }}, 1, 1) = '{' THEN 1 END) AS objects_{{ name }},
  COUNT(CASE WHEN LENGTH({{ name }}) >= 5 AND LTRIM(SUBSTR({{ name }}, 1, 5), '0123456789') = '' THEN 1 END) AS counted_{{ name }},
  COUNT(CASE WHEN SUBSTR({{ name }}, 1, 1) BETWEEN '0' AND '9' AND LENGTH({{ name }}) BETWEEN 6 AND 40
    AND ({% for shape in ("____-__-__%", "_%/%_/__%", "__.__.20__%") %}{{ name }} LIKE {{ shape }}{% if not loop.last %} OR {% endif %}{% endfor %}) THEN 1 END) AS dated_{{ name }},
  {% endfor %}
  COUNT(*) AS n
FROM (SELECT {{ names }} FROM {{ relation }} LIMIT {{ limit }}) AS first_rows
