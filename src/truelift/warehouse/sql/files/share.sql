{#- Codes such as 007 are names, not numbers. A letter such as F is true or false only if all the others are.
    A lone dash, an accountant's zero, counts for neither side. #}
SELECT
  BOOL_AND(is_number) OR AVG(CASE WHEN is_number AND NOT regexp_full_match(text, '\pL') THEN 1 ELSE 0 END) >= 0.5
FROM (
  SELECT text, COALESCE({{ read }}) IS NOT NULL AND NOT regexp_full_match(text, '0\d+') AS is_number
  FROM (SELECT {{ text }} AS text FROM {{ relation }} WHERE NOT {{ gap }} AND NOT regexp_full_match({{ text }}, '\p{Sc}?\pZ*\p{Pd}') LIMIT 500)
)
