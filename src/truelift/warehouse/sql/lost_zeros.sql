{% from "common.sql" import is_padded %}
WITH spellings AS (
  SELECT COALESCE(NULLIF(LTRIM(unit, '0'), ''), '0') AS bare, MIN(unit) AS unit
  FROM {{ padded }}
  GROUP BY COALESCE(NULLIF(LTRIM(unit, '0'), ''), '0')
  HAVING MIN(CASE WHEN {{ is_padded() }} THEN 1 ELSE 0 END) = 1
)
SELECT MIN(spellings.unit) AS example FROM spellings JOIN {{ bare }} AS other ON other.unit = spellings.bare
