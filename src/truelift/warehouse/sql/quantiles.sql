{#- A quantile, and the order statistics some standard errors to either side (Deng, Knoblich and Lu 2018, section 4). #}
{% import "events.sql" as events %}
{% set cell %}breakdown, level, arm, period{% endset %}
{% set q %}CAST({{ quantile.q }} AS DOUBLE){% endset %}
{% set has_owners = quantile.events or plan.clustered %}
{% include "variables.sql" %},
observed AS (
  SELECT
    {% if has_owners %}
    u.{% if plan.clustered %}cluster{% else %}unit{% endif %} AS owner,
    {% endif %}
    {# One copy of the values for each segment column and, in a ramp, one more for all periods together. #}
    b.breakdown,
    {% if plan.segments %}CASE b.breakdown{% for segment in plan.segments %} WHEN {{ loop.index }} THEN u.{{ segment.name }}{% endfor %} ELSE 0 END{% else %}0{% endif %} AS level,
    u.arm,
    {% if plan.changes %}COALESCE(p.period, u.period){% else %}u.period{% endif %} AS period,
    {% if quantile.events %}e.{{ quantile.events.column }}{% else %}u.{{ variable }}{% endif %} AS y
  FROM variables AS u
  {% if quantile.events %}
  JOIN {{ events.rows(source) }} AS e ON e.unit = u.unit
  {% endif %}
  CROSS JOIN (VALUES (0){% for segment in plan.segments %}, ({{ loop.index }}){% endfor %}) AS b (breakdown)
  {% if plan.changes %}
  CROSS JOIN (VALUES (NULL), ({{ plan.changes | length + 1 }})) AS p (period)
  {% endif %}
  WHERE u.arm BETWEEN 0 AND {{ plan.arms | length - 1 }} AND u.{{ variable }} IS NOT NULL
  {% if quantile.events %}
    AND {{ events.in_dates(source) }} AND {{ events.within(source, quantile.events.span) }}
    {%- if source.merges_repeats %} AND e.copy = 1{% endif %}
    {%- if not quantile.empty_is_zero %} AND e.{{ quantile.events.column }} IS NOT NULL{% endif +%}
  {% endif %}
),
ranked AS (
  SELECT
    {{ cell }},
    {% if has_owners %}
    owner,
    RANK() OVER (PARTITION BY {{ cell }} ORDER BY COALESCE(y, 0)) - 1 AS below,
    {% endif %}
    COALESCE(y, 0) AS y,
    ROW_NUMBER() OVER (PARTITION BY {{ cell }} ORDER BY COALESCE(y, 0)) - 1 AS i,
    COUNT(*) OVER (PARTITION BY {{ cell }}) AS n
  FROM observed
),
{% if has_owners %}
{# A unit's events are alike, so the share of them under the quantile varies more than among independent ones. #}
owners AS (
  SELECT {{ cell }}, CAST(COUNT(*) AS DOUBLE) AS size, CAST(COUNT(CASE WHEN below <= {{ q }} * (n - 1) THEN 1 END) AS DOUBLE) AS under
  FROM ranked
  GROUP BY {{ cell }}, owner
),
shares AS (
  SELECT {{ cell }}, size, under, SUM(under) OVER (PARTITION BY {{ cell }}) / SUM(size) OVER (PARTITION BY {{ cell }}) AS share
  FROM owners
),
designs AS (
  SELECT
    {{ cell }},
    POWER(SUM(size), 2) / SUM(size * size) AS owners,
    GREATEST(1, COALESCE(SUM(POWER(under - share * size, 2)) / NULLIF(SUM(size * share * (1 - share)), 0), SUM(size * size) / SUM(size))) AS design_effect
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
)
SELECT
  {{ cell }},
  {% for steps in probes %}
  {% set near %}CASE WHEN distance_{{ loop.index0 }} < 1 THEN y END{% endset %}
  CASE WHEN MIN({{ near }}) = MAX({{ near }}) THEN MIN({{ near }}) ELSE SUM({{ near }} * (1 - distance_{{ loop.index0 }})) END AS probe_{{ loop.index0 }},
  {% endfor %}
  MAX(n) AS n, MAX(owners) AS owners, MAX(step) AS step
FROM distances
WHERE LEAST({% for steps in probes %}distance_{{ loop.index0 }}{% if not loop.last %}, {% endif %}{% endfor %}) < 1
GROUP BY {{ cell }}
