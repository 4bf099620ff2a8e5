{#- `units`: one row a unit, with its arm, first exposure, segments and own columns. #}
{% from "common.sql" import between, code, segment_code %}
{% set timed = "ts" in plan.exposures.columns %}
{% set has_unit = "unit" in plan.exposures.columns %}
{% set own_segments = plan.segments | selectattr("name", "in", plan.exposures.columns) | list %}
{% set own_columns = plan.columns | select("in", plan.exposures.columns) | list %}
WITH exposed AS (
  SELECT
    {% if has_unit %}
    unit,
    {% endif %}
    {% if timed %}
    ts,
    day,
    {% if own_segments and plan.merges_repeats and dialect != "duckdb" %}
    MIN(ts) OVER (PARTITION BY unit) AS first_ts,
    {% endif %}
    {% elif plan.start %}
    {{ plan.start }} AS ts,
    {{ plan.first_day }} AS day,
    {% endif %}
    {% for segment in own_segments %}
    {{ segment_code(segment, segment.empty_code) }} AS {{ segment.name }},
    {% endfor %}
    {% for name in own_columns %}
    {% if name in plan.unguarded %}raw_{{ name }} AS {% endif %}{{ name }},
    {% endfor %}
    {{ code(plan.arm_column, plan.arms, 0, plan.has_only_arms) }} AS arm
  FROM {{ plan.exposures.name }}
  WHERE arm IS NOT NULL
  {%- if plan.blank_arms %} AND arm NOT IN ({{ plan.blank_arms }}){% endif %}
  {%- if has_unit %} AND unit IS NOT NULL{% endif %}
  {%- if timed %} AND {{ between(plan.start, plan.stop) }}{% endif +%}
),
{% if plan.merges_repeats %}
first_exposure AS (
  SELECT
    unit,
    {% if plan.has_clock %}
    MIN(ts) AS ts,
    MIN(day) AS day,
    {% endif %}
    {% for segment in own_segments %}
    {% if not timed %}
    MIN({{ segment.name }}) AS {{ segment.name }},
    {% elif dialect == "duckdb" %}
    {# The code rides in the low bits of the time: the same value as below, with no sort. #}
    MIN((EPOCH_US(ts) + 63000000000000000) * 64 + {{ segment.name }}) % 64 AS {{ segment.name }},
    {% else %}
    MIN(CASE WHEN ts = first_ts THEN {{ segment.name }} END) AS {{ segment.name }},
    {% endif %}
    {% endfor %}
    {% for name in own_columns %}
    MAX({{ name }}) AS {{ name }},
    {% if name in plan.must_agree %}
    CASE WHEN MIN({{ name }}) <> MAX({{ name }})
      {%- if name in plan.must_be_filled_alike %} OR COUNT({{ name }}) NOT IN (0, COUNT(*)){% endif %} THEN 1 ELSE 0 END AS conflicts_{{ name }},
    {% endif %}
    {% endfor %}
    COUNT(*) - 1 AS repeats,
    CASE WHEN MIN(arm) = MAX(arm) THEN MIN(arm) ELSE {{ plan.MULTIPLE_ARMS }} END AS arm
  FROM exposed
  GROUP BY unit
),
{% endif %}
{% if plan.attributes %}
{% set other_segments = plan.segments | selectattr("name", "in", plan.attributes.columns) | list %}
{% set other_columns = plan.columns | reject("in", plan.exposures.columns) | list %}
{% set others = other_segments | map(attribute="name") | list + other_columns %}
attributes AS (
  SELECT
    {% for name in others %}
    CASE WHEN MIN({{ name }}) = MAX({{ name }}) THEN MIN({{ name }}) END AS {{ name }},
    {% if name in plan.must_agree %}
    CASE WHEN MIN({{ name }}) <> MAX({{ name }}) THEN 1 ELSE 0 END AS conflicts_{{ name }},
    {% endif %}
    {% endfor %}
    {% if others %}
    CASE WHEN {% for name in others %}MIN({{ name }}) <> MAX({{ name }}){% if not loop.last %} OR {% endif %}{% endfor %} THEN 1 ELSE 0 END AS disagrees,
    {% else %}
    0 AS disagrees,
    {% endif %}
    unit
  FROM (
    SELECT
      {% for segment in other_segments %}
      {{ segment_code(segment, none) }} AS {{ segment.name }},
      {% endfor %}
      {% for name in other_columns %}
      {{ name }},
      {% endfor %}
      unit
    FROM {{ plan.attributes.name }}
  ) AS coded
  GROUP BY unit
),
{% endif %}
units AS (
  {% if plan.attributes %}
  SELECT
    x.unit,
    {% if plan.has_clock %}
    x.ts,
    x.day,
    {% endif %}
    {% for segment in plan.segments %}
    {% if segment.name in plan.attributes.columns %}
    COALESCE({% if segment in own_segments %}NULLIF(x.{{ segment.name }}, {{ segment.empty_code }}), {% endif %}a.{{ segment.name }}, {{ segment.empty_code }}) AS {{ segment.name }},
    {% else %}
    x.{{ segment.name }},
    {% endif %}
    {% endfor %}
    {% for name in plan.columns %}
    {{ sql("x" if name in own_columns else "a") }}.{{ name }},
    {% endfor %}
    {% if plan.merges_repeats %}
    x.repeats,
    {% endif %}
    {% for name in plan.must_agree %}
    {{ sql("x" if name in own_columns else "a") }}.conflicts_{{ name }},
    {% endfor %}
    COALESCE(a.disagrees, 0) AS disagrees,
    CASE WHEN a.unit IS NULL THEN 1 ELSE 0 END AS unlisted,
    x.arm
  FROM {% if plan.merges_repeats %}first_exposure{% else %}exposed{% endif %} AS x
  LEFT JOIN attributes AS a ON a.unit = x.unit
  {% else %}
  SELECT * FROM {% if plan.merges_repeats %}first_exposure{% else %}exposed{% endif +%}
  {% endif %}
)
