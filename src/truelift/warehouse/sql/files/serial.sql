{#- Whole numbers that all differ, where as many draws from so narrow a range would give over 100 equal pairs. #}
SELECT COUNT(DISTINCT v) = COUNT(*) AND BOOL_AND(v % 1 = 0) AND COUNT(*) * COUNT(*) > 200 * (MAX(v) - MIN(v) + 1)
FROM (SELECT TRY_CAST({{ value }} AS DOUBLE) AS v FROM {{ relation }} LIMIT 20000)
