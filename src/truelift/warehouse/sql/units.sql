{#- `units`: one row a unit, with its arm, first exposure, segments and own columns. #}
{% from "common.sql" import between, code, segment_code %}
{% set timed = "ts" in plan.exposures.columns %}
{% set own_segments = plan.segments | selectattr("name", "in", plan.exposures.columns) | list %}
{% set own_columns = plan.columns | select("in", plan.exposures.columns) | list %}
WITH exposed AS (
  SELECT
    {% if "unit" in plan.exposures.columns %}
    unit,
    {% endif %}
    {% if timed %}
    ts,
    day,
    {% elif plan.start %}
    {{ plan.start }} AS ts,
    {{ plan.first_day }} AS day,
    {% endif %}
    {% for segment in own_segments %}
    {{ segment_code(segment) }} AS {{ segment.name }},
    {% endfor %}
    {% for name in own_columns %}
    {{ name }},
    {% endfor %}
    {{ code(plan.arm_column, plan.arms) }} AS arm
  FROM {{ plan.exposures.name }}
  WHERE arm IS NOT NULL
  {%- if "unit" in plan.exposures.columns %} AND unit IS NOT NULL{% endif %}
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
    {% if timed %}
    {# The code rides in the low bits of the time: the first row's value, with no sort and no ties. #}
    MIN((EPOCH_US(ts) + 63000000000000000) * 64 + {{ segment.name }}) % 64 AS {{ segment.name }},
    {% else %}
    MIN({{ segment.name }}) AS {{ segment.name }},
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
attributes AS (
  SELECT
    {% for name in other_segments | map(attribute="name") | list + other_columns %}
    CASE WHEN MIN({{ name }}) = MAX({{ name }}) THEN MIN({{ name }}) END AS {{ name }},
    {% endfor %}
    CASE WHEN FALSE{% for name in other_segments | map(attribute="name") | list + other_columns %} OR MIN({{ name }}) <> MAX({{ name }}){% endfor %} THEN 1 ELSE 0 END AS disagrees,
    unit
  FROM (
    SELECT
      {% for segment in other_segments %}
      NULLIF({{ segment_code(segment) }}, {{ segment.empty_code }}) AS {{ segment.name }},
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
  SELECT
    {% if "unit" in plan.exposures.columns %}
    x.unit,
    {% endif %}
    {% if plan.has_clock %}
    x.ts,
    x.day,
    {% endif %}
    {% for segment in plan.segments %}
    {% if not plan.attributes or segment.name not in plan.attributes.columns %}
    x.{{ segment.name }},
    {% else %}
    COALESCE({% if segment in own_segments %}NULLIF(x.{{ segment.name }}, {{ segment.empty_code }}), {% endif %}a.{{ segment.name }}, {{ segment.empty_code }}) AS {{ segment.name }},
    {% endif %}
    {% endfor %}
    {% for name in plan.columns %}
    {% if name in own_columns %}x{% else %}a{% endif %}.{{ name }},
    {% endfor %}
    {% if plan.merges_repeats %}
    x.repeats,
    {% for name in plan.must_agree %}
    x.conflicts_{{ name }},
    {% endfor %}
    {% endif %}
    {% if plan.attributes %}
    COALESCE(a.disagrees, 0) AS disagrees,
    CASE WHEN a.unit IS NULL THEN 1 ELSE 0 END AS unlisted,
    {% endif %}
    x.arm
  FROM {% if plan.merges_repeats %}first_exposure{% else %}exposed{% endif %} AS x
  {% if plan.attributes %}
  LEFT JOIN attributes AS a ON a.unit = x.unit
  {% endif %}
)
