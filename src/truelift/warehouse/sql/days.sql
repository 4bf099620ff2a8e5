{% from "common.sql" import between %}
SELECT
  {% if "arm" in table.columns %}arm{% else %}CAST(NULL AS VARCHAR){% endif %} AS arm,
  {% if "ts" in table.columns %}
  day,
  {% if start or stop %}CASE WHEN {{ between(start, stop) }} THEN TRUE ELSE FALSE END{% else %}TRUE{% endif %} AS in_dates,
  MAX(ts) AS latest,
  {% else %}
  CAST(NULL AS DATE) AS day,
  TRUE AS in_dates,
  CAST(NULL AS TIMESTAMP) AS latest,
  {% endif %}
  COUNT(*) AS n,
  {% if "arm" in table.columns and "unit" in table.columns %}COUNT(*) - COUNT(unit){% else %}0{% endif %} AS no_unit
FROM {{ table.name }}
GROUP BY 1, 2, 3
LIMIT {{ limit }}
