{% from "common.sql" import between, copies, pick %}
{#- Counting the combinations first is quicker than counting each column, as long as they are few. #}
WITH counted AS (
  SELECT {{ names }}, COUNT(*) AS n
  FROM {{ table.name }}
  {% if "ts" in table.columns %}
  WHERE {{ between(start, stop) }}
  {% endif %}
  GROUP BY {% if names | length <= 2 %}{{ names }}{% else %}GROUPING SETS ({% for name in names %}({{ name }}){% if not loop.last %}, {% endif %}{% endfor %}){% endif +%}
),
labels AS (
  SELECT {% if names | length > 1 %}segment{% else %}0{% endif %} AS segment, COALESCE({{ pick(sql("segment"), names) }}, '') AS label, n
  FROM counted{{ copies(names | length, sql("segment")) }}
),
ranked AS (
  SELECT segment, label, SUM(n) AS total, ROW_NUMBER() OVER (PARTITION BY segment ORDER BY SUM(n) DESC, label) AS place
  FROM labels
  GROUP BY segment, label
)
SELECT segment, label, total FROM ranked WHERE place <= {{ limit }}
