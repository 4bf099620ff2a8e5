SELECT key
FROM (
  SELECT json_keys(json) AS keys
  FROM read_json_objects([{{ paths }}], format = 'auto', hive_partitioning = false)
  {% if sample %}
  LIMIT {{ sample }}
  {% endif %}
), UNNEST(keys) WITH ORDINALITY AS listed(key, place)
GROUP BY key
ORDER BY MIN(place), key
