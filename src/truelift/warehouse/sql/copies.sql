{#- Among the first rows, the seconds since the last one with the same unit and values: -1 for none, 0 for a copy. #}
{% from "common.sql" import between %}
{% set alike = [sql("unit")] + table.values %}
WITH first_rows AS (
  SELECT {{ alike }}, ts FROM {{ table.name }} WHERE unit IS NOT NULL AND {{ between(start, stop) }} LIMIT {{ limit }}
),
paired AS (
  SELECT ts, LAG(ts) OVER (PARTITION BY {{ alike }} ORDER BY ts) AS earlier
  FROM first_rows
),
gaps AS (
  SELECT CASE WHEN earlier IS NULL THEN -1 WHEN earlier = ts THEN 0 ELSE GREATEST(DATE_DIFF('second', earlier, ts), 1) END AS gap
  FROM paired
)
SELECT gap, COUNT(*) AS n, SUM(COUNT(*)) OVER () AS seen FROM gaps GROUP BY gap ORDER BY gap LIMIT 3
