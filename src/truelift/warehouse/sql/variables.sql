{#- `variables`: one row a unit, with each metric's variables. They are NULL where the unit does not count. #}
{% import "events.sql" as events %}
{% macro total(source, measure) %}
{% set conditions = [events.within(source, measure.span)] if measure.span != source.span else [] %}
{% if measure.how == "sum" %}SUM(
{%- elif measure.how == "any" %}MAX(
{%- else %}COUNT({% endif %}
CASE WHEN {% if source.merges_repeats %}e.copy = 1{% else %}TRUE{% endif %}{% for condition in conditions %} AND {{ condition }}{% endfor %}
{% if measure.how == "empties" %} AND e.{{ measure.column }} IS NULL{% elif measure.how == "any" and measure.column %} AND e.{{ measure.column }} > 0{% endif %}
 THEN {% if measure.column and measure.how in ("sum", "count") %}e.{{ measure.column }}{% else %}1{% endif %} END)
{%- endmacro %}
{% macro closed(gate) -%}
TRUE{% if plan.spammers == "exclude" %} AND is_spammer = 0{% endif %}
{% for last in gate.exposed_by %} AND ts <= {{ last }}{% endfor %}
{% for last in gate.exposed_by_day %} AND day <= {{ last }}{% endfor %}
{%- endmacro %}
{% macro filled(measure) -%}
{{ plan.measures[measure] }} {% if measure.how == "empties" %}= 0{% else %}IS NOT NULL{% endif %}
{%- endmacro %}
{% macro counts(gate) -%}
{{ closed(gate) }}{% for measure in gate.needs %} AND {{ filled(measure) }}{% endfor %}
{%- endmacro %}
{% macro uncapped(variable) -%}
{% set measure = plan.measures.get(variable.measure) %}
{% if variable.form == "one" %}CAST(1 AS DOUBLE)
{%- elif variable.form == "present" %}CAST(CASE WHEN {{ measure }} IS NULL THEN 0 ELSE 1 END AS DOUBLE)
{%- elif variable.form == "or_zero" %}COALESCE({{ measure }}, 0)
{%- else %}{{ measure }}{% endif %}
{%- endmacro %}
{% macro capped(variable, name) -%}
{% if variable.cap %}CASE WHEN cap_{{ name }} > 0 AND {{ uncapped(variable) }} > cap_{{ name }} THEN cap_{{ name }} ELSE {{ spam_capped(variable, name) }} END
{%- else %}{{ spam_capped(variable, name) }}{% endif %}
{%- endmacro %}
{% macro spam_capped(variable, name) -%}
{% if variable.caps_spammers %}CASE WHEN {{ uncapped(variable) }} > most_{{ name }} THEN most_{{ name }} ELSE {{ uncapped(variable) }} END
{%- else %}{{ uncapped(variable) }}{% endif %}
{%- endmacro %}
{% set analyzed %}arm BETWEEN 0 AND {{ plan.arms | length - 1 }}{% endset %}
{% include "units.sql" %},
{% for source in plan.sources %}
totals_{{ source.table.name }} AS (
  SELECT
    {% for measure in source.measures %}
    {{ total(source, measure) }} AS {{ plan.measures[measure] }},
    {% endfor %}
    {% if source.merges_repeats %}
    COUNT(CASE WHEN e.copy > 1 THEN 1 END) AS repeats,
    {% endif %}
    u.unit
  FROM {{ events.rows(source) }} AS e
  JOIN units AS u ON u.unit = e.unit
  WHERE {{ events.in_dates(source) }}
    AND {{ events.within(source, source.span) }}
  GROUP BY u.unit
),
{% endfor %}
measured AS (
  SELECT
    {% for measure, name in plan.measures.items() %}
    {% if measure.source %}
    CAST(COALESCE(totals_{{ measure.source }}.{{ name }}, 0) AS DOUBLE) AS {{ name }},
    {% else %}
    u.{{ measure.column }} AS {{ name }},
    {% endif %}
    {% endfor %}
    {% for source in plan.sources %}
    CASE WHEN totals_{{ source.table.name }}.unit IS NULL THEN 0 ELSE 1 END AS active_{{ source.table.name }},
    {% if source.merges_repeats %}
    COALESCE(totals_{{ source.table.name }}.repeats, 0) AS repeats_{{ source.table.name }},
    {% endif %}
    {% endfor %}
    {% if plan.spammers %}
    CASE WHEN FALSE
      {%- if plan.spam_flag %} OR u.{{ plan.spam_flag }} <> 0{% endif %}
      {%- if plan.spam_ids %} OR listed.unit IS NOT NULL{% endif %}
      {%- if plan.spam_events %} OR totals_{{ plan.spam_events.source }}.{{ plan.measures[plan.spam_events] }} > {{ plan.max_events }}{% endif %} THEN 1 ELSE 0 END AS is_spammer,
    {% endif %}
    {% if plan.clustered %}
    {# A cluster, like a unit, belongs to one arm, and to the period and day of its first exposure. #}
    {% set own_arm %}CASE WHEN u.arm >= 0 THEN u.arm END{% endset %}
    CASE WHEN u.cluster IS NULL THEN {{ plan.NO_CLUSTER }}
      WHEN MIN({{ own_arm }}) OVER (PARTITION BY u.cluster) <> MAX({{ own_arm }}) OVER (PARTITION BY u.cluster) THEN {{ plan.MULTIPLE_ARMS }}
      ELSE u.arm END AS arm,
    u.cluster,
    {% else %}
    u.arm,
    {% endif %}
    {% set since %}{% if plan.clustered %}MIN(u.ts) OVER (PARTITION BY u.cluster){% else %}u.ts{% endif %}{% endset %}
    {% if "ts" in plan.exposures.columns %}
    DATE_DIFF('day', {{ plan.first_day }}, {% if plan.clustered %}MIN(u.day) OVER (PARTITION BY u.cluster){% else %}u.day{% endif %}) AS day_number,
    {% endif %}
    {% for name in plan.carried %}
    u.{{ name }},
    {% endfor %}
    {% if plan.changes %}CASE{% for change in plan.changes %} WHEN {{ since }} < {{ change }} THEN {{ loop.index0 }}{% endfor %} ELSE {{ plan.changes | length }} END{% else %}0{% endif %} AS period
  FROM units AS u
  {% for source in plan.sources %}
  LEFT JOIN totals_{{ source.table.name }} ON totals_{{ source.table.name }}.unit = u.unit
  {% endfor %}
  {% if plan.spam_ids %}
  LEFT JOIN (SELECT DISTINCT unit FROM {{ plan.spam_ids.name }}) AS listed ON listed.unit = u.unit
  {% endif %}
),
{% for variable, name in plan.variables.items() if variable.cap %}
{# An exact quantile, interpolated as NumPy does: not every engine has a function for it. #}
quantile_{{ name }} AS (
  SELECT CASE WHEN MIN(y) = MAX(y) THEN MIN(y) ELSE SUM(y * (1 - ABS(i - h))) END AS cap_{{ name }}
  FROM (
    SELECT y, ROW_NUMBER() OVER (ORDER BY y) - 1 AS i, CAST({{ variable.cap }} AS DOUBLE) * (COUNT(*) OVER () - 1) AS h
    FROM (SELECT {{ uncapped(variable) }} AS y FROM measured WHERE {{ analyzed }} AND {{ counts(variable.gate) }}) AS pooled
    WHERE y <> 0
  ) AS ranked
  WHERE ABS(i - h) < 1
),
{% endfor %}
{% set spam_capped_variables = plan.variables | selectattr("caps_spammers") | list %}
{% if spam_capped_variables %}
largest AS (
  SELECT
    {% for variable in spam_capped_variables %}
    MAX(CASE WHEN {{ counts(variable.gate) }} THEN {{ uncapped(variable) }} END) AS most_{{ plan.variables[variable] }}{% if not loop.last %},{% endif +%}
    {% endfor %}
  FROM measured
  WHERE {{ analyzed }} AND is_spammer = 0
),
{% endif %}
variables AS (
  SELECT
    {% for variable, name in plan.variables.items() %}
    CASE WHEN {{ counts(variable.gate) }} THEN {{ capped(variable, name) }} END AS {{ name }},
    {% if variable.cap %}
    cap_{{ name }},
    {% endif %}
    {% endfor %}
    {% for gate, name in plan.open_tallies.items() %}
    CASE WHEN {{ closed(gate) }}{% if plan.spammers == "exclude" %} OR is_spammer = 1{% endif %} THEN 0 ELSE 1 END AS {{ name }},
    {% endfor %}
    {% for (gate, measures), name in plan.zero_tallies.items() %}
    CASE WHEN {{ counts(gate) }} AND NOT (TRUE{% for measure in measures %} AND {{ filled(measure) }}{% endfor %}) THEN 1 ELSE 0 END AS {{ name }},
    {% endfor %}
    measured.*
  FROM measured
  {% for variable, name in plan.variables.items() if variable.cap %}
  CROSS JOIN quantile_{{ name }}
  {% endfor %}
  {% if spam_capped_variables %}
  CROSS JOIN largest
  {% endif %}
)
