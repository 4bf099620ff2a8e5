{#- Codes such as 007 are names, not numbers. #}
SELECT AVG(CASE WHEN COALESCE({{ read }}) IS NOT NULL AND NOT regexp_full_match(text, '0\d+') THEN 1 ELSE 0 END)
FROM (SELECT {{ text }} AS text FROM {{ relation }} WHERE NOT {{ gap }} LIMIT 500)
