{#- Quantiles, and the order statistics some standard errors to either side (Deng, Knoblich and Lu 2018, section 4). #}
{% import "events.sql" as events %}
{% from "common.sql" import analyzed, copies, interpolated, pick, place, ranking %}
{% set metric, breakdown = sql("metric"), sql("breakdown") %}
{% set cell %}metric, breakdown, segment, arm, period{% endset %}
{% set q %}CAST({{ pick(metric, quantiles | map(attribute="q") | list) }} AS DOUBLE){% endset %}
{% set has_owners = source or plan.clustered %}
{% set values, segments = [], [0] %}
{% for quantile in quantiles %}{% do values.append(events.value_for(quantile, source, plan)) %}{% endfor %}
{% for segment in plan.segments %}{% do segments.append(sql("u.") ~ segment.name) %}{% endfor %}
{% include "variables.sql" %},
observed AS (
  SELECT
    {% if has_owners %}
    u.{% if plan.clustered %}cluster{% else %}unit{% endif %} AS owner_id,
    {% endif %}
    {# One copy of the values for each segment column and, in a ramp, one more for all periods together. #}
    {{ place(quantiles | length, metric) }},
    {{ place(segments | length, breakdown) }},
    {{ pick(breakdown, segments) }} AS segment,
    u.arm,
    {{ pick(sql("pooled"), [sql("u.period")] + ([plan.changes | length + 1] if plan.changes else [])) }} AS period,
    {{ pick(metric, values) }} AS y
  {{ events.joined(source, sql("variables")) if source else sql("FROM variables AS u") }}
  {{- copies(quantiles | length, metric) }}{{ copies(segments | length, breakdown) }}{{ copies(2 if plan.changes else 1, sql("pooled")) }}
  WHERE {{ all_of(analyzed(plan), events.is_first_copy(source) if source else none) }} AND {{ pick(metric, values) }} IS NOT NULL
),
{{ ranking(sql("ranked"), sql("observed"), cell) }},
{% if has_owners %}
{# A unit's events are alike, so the share of them under the quantile varies more than among independent ones. #}
judged AS (
  {% if dialect == "duckdb" %}
  SELECT {{ cell }}, owner_id, y <= threshold AS is_under
  FROM observed
  JOIN (SELECT {{ cell }}, MAX(y) AS threshold FROM ranked WHERE i = FLOOR({{ q }} * (n - 1)) GROUP BY {{ cell }}) USING ({{ cell }})
  {% else %}
  {# The same with no second use of `ranked`, which would be another scan. #}
  SELECT
    {{ cell }}, owner_id,
    RANK() OVER (PARTITION BY {{ cell }} ORDER BY y) - 1 <= {{ q }} * (COUNT(*) OVER (PARTITION BY {{ cell }}) - 1) AS is_under
  FROM observed
  {% endif %}
),
owners AS (
  SELECT {{ cell }}, CAST(COUNT(*) AS DOUBLE) AS size, CAST(COUNT(CASE WHEN is_under THEN 1 END) AS DOUBLE) AS at_most
  FROM judged
  GROUP BY {{ cell }}, owner_id
),
shares AS (
  SELECT
    {{ cell }}, size, at_most, alike,
    SUM(alike * at_most) OVER (PARTITION BY {{ cell }}) / SUM(alike * size) OVER (PARTITION BY {{ cell }}) AS share
  FROM (SELECT {{ cell }}, size, at_most, COUNT(*) AS alike FROM owners GROUP BY {{ cell }}, size, at_most) AS kinds
),
designs AS (
  SELECT
    {{ cell }},
    POWER(SUM(alike * size), 2) / SUM(alike * size * size) AS owners,
    GREATEST(1, COALESCE(
      SUM(alike * POWER(at_most - share * size, 2)) / NULLIF(SUM(alike * size * share * (1 - share)), 0),
      SUM(alike * size * size) / SUM(alike * size)
    )) AS design_effect
  FROM shares
  GROUP BY {{ cell }}
),
{% endif %}
placed AS (
  SELECT
    {{ cell }}, y, i, n,
    {% if has_owners %}
    owners,
    SQRT({{ q }} * (1 - {{ q }}) * n * design_effect * owners / GREATEST(owners - 1, 1)) AS step
  FROM ranked
  JOIN designs USING ({{ cell }})
    {% else %}
    n AS owners,
    SQRT({{ q }} * (1 - {{ q }}) * n) AS step
  FROM ranked
    {% endif %}
),
distances AS (
  SELECT
    {% for steps in probes %}
    ABS(i - LEAST(GREATEST({{ q }} * (n - 1) + {{ steps }} * step, 0), n - 1)) AS distance_{{ loop.index0 }},
    {% endfor %}
    placed.*
  FROM placed
  WHERE ABS(i - {{ q }} * (n - 1)) < {{ probes | map("abs") | max }} * step + 2
)
SELECT
  {{ cell }},
  {% for steps in probes %}
  {% set near %}CASE WHEN distance_{{ loop.index0 }} < 1 THEN y END{% endset %}
  {{ interpolated(near, sql("distance_") ~ loop.index0) }} AS probe_{{ loop.index0 }},
  {% endfor %}
  MAX(n) AS n, MAX(owners) AS owners, MAX(step) AS step
FROM distances
WHERE LEAST({% for steps in probes %}distance_{{ loop.index0 }}{% if not loop.last %}, {% endif %}{% endfor %}) < 1
GROUP BY {{ cell }}
