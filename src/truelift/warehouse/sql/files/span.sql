{#- Whether one reading of the times lies within a shorter span than another. #}
SELECT MAX(one) - MIN(one) < MAX(other) - MIN(other)
FROM (SELECT {{ one }} AS one, {{ other }} AS other FROM {{ relation }})
