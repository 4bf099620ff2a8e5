{% from "common.sql" import between %}
{% set timed = "ts" in table.columns %}
{% set keys = [sql("arm")] * ("arm" in table.columns) + [sql("day")] * timed %}
{% set in_dates %}{% if timed and (start or stop) %}CASE WHEN {{ between(start, stop) }} THEN 1 ELSE 0 END{% endif %}{% endset %}
SELECT
  {% for key in keys %}
  {{ key }},
  {% endfor %}
  {% if in_dates %}
  {{ in_dates }} AS in_dates,
  {% endif %}
  {% if timed %}
  MAX(ts) AS latest,
  {% endif %}
  {% if "arm" in table.columns and "unit" in table.columns %}
  COUNT(*) - COUNT(unit) AS no_unit,
  {% endif %}
  COUNT(*) AS n
FROM {{ table.name }}
{% if keys %}
GROUP BY {{ keys + [in_dates] * (in_dates != "") }}
{% endif %}
LIMIT {{ limit }}
