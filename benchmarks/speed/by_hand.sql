-- The moments of four metrics in a 7-day window, as an analyst would write them, with no checks.
WITH first_exposure AS (
  SELECT user_id, MIN(variant) AS variant, MIN(exposed_at) AS exposed_at
  FROM exposures
  GROUP BY user_id
  HAVING MIN(variant) = MAX(variant)
), per_user AS (
  SELECT
    x.variant,
    CAST(COUNT(e.user_id) AS DOUBLE) AS loads,
    CAST(CASE WHEN COUNT(e.user_id) > 0 THEN 1 ELSE 0 END AS DOUBLE) AS active,
    COALESCE(SUM(e.ms), 0) AS waiting
  FROM first_exposure AS x
  LEFT JOIN events AS e
    ON e.user_id = x.user_id AND e.loaded_at >= x.exposed_at AND e.loaded_at < x.exposed_at + INTERVAL '7' DAY
  GROUP BY x.user_id, x.variant
)
SELECT
  variant, AVG(waiting), VAR_SAMP(waiting), AVG(loads), VAR_SAMP(loads), AVG(active), VAR_SAMP(active),
  COVAR_SAMP(waiting, loads), COUNT(*)
FROM per_user
GROUP BY variant
ORDER BY variant
