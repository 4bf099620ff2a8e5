{% from "common.sql" import between %}
WITH counted AS (
  SELECT
    CASE{% for name in names %} WHEN {{ name }} IS NOT NULL THEN {{ loop.index0 }}{% endfor %} END AS segment,
    COALESCE({{ names }}, NULL) AS label,
    COUNT(*) AS n
  FROM {{ table.name }}
  {% if "ts" in table.columns %}
  WHERE {{ between(start, stop) }}
  {% endif %}
  GROUP BY GROUPING SETS ({% for name in names %}({{ name }}){% if not loop.last %}, {% endif %}{% endfor %})
), ranked AS (
  SELECT segment, label, n, ROW_NUMBER() OVER (PARTITION BY segment ORDER BY n DESC, label) AS place
  FROM counted
  WHERE segment IS NOT NULL
)
SELECT segment, label, n FROM ranked WHERE place <= {{ limit }}
