{#- The few values that lie farthest from each metric's mean, whichever arm they are in. #}
{% from "common.sql" import analyzed, copies, pick, place %}
{% set metric = sql("metric") %}
{% include "variables.sql" %},
observed AS (
  SELECT {{ place(means | length, metric) }}, arm, {{ pick(metric, means | list) }} AS y, {{ pick(metric, means.values() | list) }} AS centre
  FROM variables{{ copies(means | length, metric) }}
  WHERE {{ analyzed(plan) }}
),
{# Given one key to order by, DuckDB keeps the few first rows and sorts nothing. #}
{% set order %}-ABS(y - centre), y, arm{% endset %}
ranked AS (
  SELECT metric, arm, y, ROW_NUMBER() OVER (PARTITION BY metric ORDER BY {% if dialect == "duckdb" %}({{ order }}){% else %}{{ order }}{% endif %}) AS place
  FROM observed
  WHERE y IS NOT NULL
)
SELECT metric, arm, y FROM ranked WHERE place <= {{ limit }}
