{#- The place among `names` of a column whose last value is the sum of those above it, if that row counts as a unit.
    With `since`, a cheap look at the last rows alone, for a value large enough to be such a sum. #}
{% macro last(name) %}MAX(CASE WHEN rowid = {{ last_row }} THEN {{ name }} END){% endmacro %}
{% macro above(aggregate, value) %}{{ sql(aggregate) }}(CASE WHEN rowid < {{ last_row }} THEN {{ value }} END){% endmacro %}
SELECT CASE
  WHEN UPPER({{ last(sql("arm")) }}) IN ({{ BLANKS }}) THEN NULL
  {% for name in needed %}
  WHEN {{ last(name) }} IS NULL THEN NULL
  {% endfor %}
  {% for name in names %}
  {% if since is none %}
  WHEN ABS({{ last(name) }} - {{ above("SUM", name) }}) <= 1e-3 * ABS({{ last(name) }})
    AND ABS({{ last(name) }}) > {{ above("MAX", sql("ABS(") ~ name ~ sql(")")) }}
    AND {{ above("COUNT", sql("NULLIF(") ~ name ~ sql(", 0)")) }} >= {{ fewest }} THEN {{ loop.index0 }}
  {% else %}
  WHEN ABS({{ last(name) }}) > 0.999 * ABS({{ above("SUM", name) }}) THEN {{ loop.index0 }}
  {% endif %}
  {% endfor %}
END
FROM {{ relation }}{% if since is not none %} WHERE rowid >= {{ since }}{% endif %}
