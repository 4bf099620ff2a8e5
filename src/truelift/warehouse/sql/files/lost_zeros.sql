{% macro is_padded() %}unit LIKE '0%' AND regexp_full_match(unit, '0\d+'){% endmacro %}
WITH padded AS (
  SELECT unit, regexp_replace(unit, '^0+(\d)', '\1') AS bare FROM {{ padded }} WHERE {{ is_padded() }}
)
SELECT MIN(unit)
FROM padded
WHERE bare IN (SELECT unit FROM {{ bare }})
  AND bare NOT IN (SELECT unit FROM {{ padded }} WHERE unit IS NOT NULL)
  AND NOT EXISTS (SELECT 1 FROM {{ bare }} WHERE {{ is_padded() }})
