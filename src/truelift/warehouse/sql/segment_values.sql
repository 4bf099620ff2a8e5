{% from "common.sql" import between, copies, pick %}
{#- Counting the combinations first is quicker than counting each column, as long as they are few. #}
{% set are_apart, labels = names | length > 2, [] %}
WITH counted AS (
  SELECT
    {% for name in names %}
    {% do labels.append(sql("label_") ~ name) %}
    {{ only_if(are_apart and sql("GROUPING(") ~ name ~ sql(") = 0"), sql("COALESCE(") ~ name ~ sql(", '')")) }} AS {{ labels[-1] }},
    {% endfor %}
    COUNT(*) AS n
  FROM {{ table.name }}
  {% if "ts" in table.columns %}
  WHERE {{ between(start, stop) }}
  {% endif %}
  GROUP BY {% if not are_apart %}{{ names }}{% else %}GROUPING SETS ({% for name in names %}({{ name }}){% if not loop.last %}, {% endif %}{% endfor %}){% endif +%}
),
labels AS (
  SELECT {% if names | length > 1 %}segment{% else %}0{% endif %} AS segment, {{ pick(sql("segment"), labels) }} AS label, n
  FROM counted{{ copies(names | length, sql("segment")) }}
),
ranked AS (
  SELECT segment, label, SUM(n) AS total, ROW_NUMBER() OVER (PARTITION BY segment ORDER BY SUM(n) DESC, label) AS place
  FROM labels
  WHERE label IS NOT NULL
  GROUP BY segment, label
)
SELECT segment, label, total FROM ranked WHERE place <= {{ limit }}
