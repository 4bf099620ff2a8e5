{#- Units are dealt into buckets by a hash that every engine computes alike, so re-splitting the buckets
    re-splits the units. #}
{% set row_number = "ROW_NUMBER() OVER (ORDER BY arm)" if dialect == "snowflake" else "ROW_NUMBER() OVER ()" %}
{% set id = sql("cluster" if plan.clustered else "unit" if "unit" in plan.exposures.columns else row_number) %}
,
bucketed AS (
  SELECT hashed.*, ({% for weight in (4096, 256, 16, 1) %}(STRPOS('0123456789abcdef', SUBSTRING(digest, {{ loop.index }}, 1)) - 1) * {{ weight }}{% if not loop.last %} + {% endif %}{% endfor %}) % {{ plan.buckets }} AS bucket
  FROM (SELECT variables.*, MD5(CAST({{ id }} AS VARCHAR)) AS digest FROM variables) AS hashed
)
