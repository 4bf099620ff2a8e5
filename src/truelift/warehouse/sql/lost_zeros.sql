{% from "common.sql" import is_padded %}
{% set without_zeros %}COALESCE(NULLIF(LTRIM(CAST(unit AS VARCHAR), '0'), ''), '0'){% endset %}
WITH spellings AS (
  SELECT {{ without_zeros }} AS bare, MIN(unit) AS unit
  FROM {{ padded }}
  GROUP BY {{ without_zeros }}
  HAVING MIN(CASE WHEN {{ is_padded() }} THEN 1 ELSE 0 END) = 1
)
SELECT MIN(spellings.unit) AS example FROM spellings JOIN {{ bare }} AS other ON other.unit = spellings.bare
