{#- `variables`: one row a unit, with each metric's variables. They are NULL where the unit does not count. #}
{% import "events.sql" as events %}
{% from "common.sql" import analyzed, copies, interpolated, pick, place, ranking %}
{% macro total(source, measure) -%}
{% set value %}{% if measure.column and measure.how in ("sum", "count") %}e.{{ measure.column }}{% else %}1{% endif %}{% endset %}
{% set qualifies %}{% if measure.how == "empties" %}e.{{ measure.column }} IS NULL{% elif measure.how == "positives" %}e.{{ measure.column }} > 0{% endif %}{% endset %}
{% set counted = all_of(events.is_first_copy(source), events.within(source, measure.span, source.reach), qualifies) %}
{% if measure.how == "sum" %}SUM{% else %}COUNT{% endif %}({{ only_if(counted, value) }})
{%- endmacro %}
{% macro closed(gate) -%}
{% set by_time %}{% if gate.exposed_by %}ts <= {{ gate.exposed_by }}{% endif %}{% endset %}
{% set by_day %}{% if gate.exposed_by_day %}day <= {{ gate.exposed_by_day }}{% endif %}{% endset %}
{{ all_of(by_time, by_day) }}
{%- endmacro %}
{% macro filled(measures) -%}
{% for measure in measures %}{{ plan.measures[measure] }} {% if measure.how == "empties" %}= 0{% else %}IS NOT NULL{% endif %}{% if not loop.last %} AND {% endif %}{% endfor %}
{%- endmacro %}
{% set kept %}{% if plan.spammers == "exclude" %}is_spammer = 0{% endif %}{% endset %}
{% macro counts(gate) %}{{ all_of(kept, closed(gate), filled(gate.needs)) }}{% endmacro %}
{% macro uncapped(variable) -%}
{% set measure = plan.measures.get(variable.measure) %}
{% if variable.form == "one" %}CAST(1 AS DOUBLE)
{%- elif variable.form == "present" %}CAST(CASE WHEN {{ measure }} IS NULL THEN 0 ELSE 1 END AS DOUBLE)
{%- elif variable.form == "any" %}LEAST({{ measure }}, 1)
{%- elif variable.form == "or_zero" %}COALESCE({{ measure }}, 0)
{%- else %}{{ measure }}{% endif %}
{%- endmacro %}
{% macro at_most(value, limit) %}CASE WHEN {{ value }} > {{ limit }} THEN {{ limit }} ELSE {{ value }} END{% endmacro %}
{% macro capped(variable, name) -%}
{% set value = at_most(uncapped(variable), sql("most_") ~ name) if variable.caps_spammers else uncapped(variable) %}
{{ at_most(value, sql("cap_") ~ name) if variable.cap else value }}
{%- endmacro %}
{% macro is_spammer() -%}
{% set flagged %}{% if plan.spam_flag %}u.{{ plan.spam_flag }} <> 0{% endif %}{% endset %}
{% set listed %}{% if plan.spam_ids %}listed.unit IS NOT NULL{% endif %}{% endset %}
{% set busy %}{% if plan.spam_events %}totals_{{ plan.spam_events.source }}.{{ plan.measures[plan.spam_events] }} > {{ plan.max_events }}{% endif %}{% endset %}
CASE WHEN {{ any_of(flagged, listed, busy) }} THEN 1 ELSE 0 END
{%- endmacro %}
{# With no statistics on a table, PostgreSQL would work a cap out again for each unit. #}
{% set once = sql("MATERIALIZED " if dialect == "postgres" else "") %}
{% include "units.sql" %},
{% for source in plan.sources %}
totals_{{ source.table.name }} AS (
  SELECT
    {% for measure in source.measures if measure not in plan.remainders %}
    {{ total(source, measure) }} AS {{ plan.measures[measure] }},
    {% endfor %}
    {% if source.merges_repeats %}
    COUNT(CASE WHEN {{ all_of(sql("e.copy_number > 1"), events.within(source, source.span, source.reach)) }} THEN 1 END) AS repeats,
    {% endif %}
    {% if source.is_clocked %}
    MIN({{ only_if(events.against(source, ">=", source.nearby.begins) if source.reach.begins != source.nearby.begins else none, sql("e.ts")) }}) AS first_nearby,
    {% endif %}
    u.unit
  {{ events.joined(source, sql("units"), source.reach) }}
  GROUP BY u.unit
),
{% endfor %}
measured AS (
  SELECT
    {% for measure, name in plan.measures.items() %}
    {% if measure.source %}
    {% for part in plan.remainders.get(measure, [measure]) %}CAST(COALESCE(totals_{{ measure.source }}.{{ plan.measures[part] }}, 0) AS DOUBLE){% if not loop.last %} - {% endif %}{% endfor %} AS {{ name }},
    {% else %}
    u.{{ measure.column }} AS {{ name }},
    {% endif %}
    {% endfor %}
    {% for source in plan.sources %}
    {% set totals = sql("totals_") ~ source.table.name %}
    {% set rows %}{{ totals }}.{{ plan.measures.get(source.rows) }}{% endset %}
    CASE WHEN {% if source.rows %}{{ rows }} > 0{% else %}{{ totals }}.unit IS NOT NULL{% endif %} THEN 1 ELSE 0 END AS active_{{ source.table.name }},
    {% for count, name in source.busy_tallies.items() %}
    CASE WHEN {{ rows }} >= {{ count }}{% if plan.spammers %} AND {{ is_spammer() }} = 0{% endif %} THEN 1 ELSE 0 END AS {{ name }},
    {% endfor %}
    {% for edge, name in source.nearby_tallies.items() %}
    CASE WHEN {{ totals }}.first_nearby < u.ts + {{ edge }} THEN 1 ELSE 0 END AS {{ name }},
    {% endfor %}
    {% if source.merges_repeats %}
    COALESCE(totals_{{ source.table.name }}.repeats, 0) AS repeats_{{ source.table.name }},
    {% endif %}
    {% endfor %}
    {% if plan.spammers %}
    {{ is_spammer() }} AS is_spammer,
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
    {% if plan.changes %}
    CASE{% for change in plan.changes %} WHEN {{ since }} < {{ change }} THEN {{ loop.index0 }}{% endfor %} ELSE {{ plan.changes | length }} END AS period
    {% else %}
    0 AS period
    {% endif %}
  FROM units AS u
  {% for source in plan.sources %}
  LEFT JOIN totals_{{ source.table.name }} ON totals_{{ source.table.name }}.unit = u.unit
  {% endfor %}
  {% if plan.spam_ids %}
  LEFT JOIN (SELECT DISTINCT unit FROM {{ plan.spam_ids.name }}) AS listed ON listed.unit = u.unit
  {% endif %}
),
{% set with_cap = plan.variables | selectattr("cap") | list %}
{% if with_cap %}
{# Exact quantiles, which not every engine has a function for. #}
{% set which, values = sql("capped"), [] %}
{% for variable in with_cap %}{% do values.append(only_if(counts(variable.gate), uncapped(variable))) %}{% endfor %}
to_cap AS (
  SELECT {{ place(with_cap | length, which) }}, {{ pick(which, values) }} AS y
  FROM measured{{ copies(with_cap | length, which) }}
  WHERE {{ analyzed(plan) }} AND {{ pick(which, values) }} <> 0
),
{{ ranking(sql("cap_ranks"), sql("to_cap"), which) }},
cap_distances AS (
  SELECT capped, y, ABS(i - CAST({{ pick(which, with_cap | map(attribute="cap") | list) }} AS DOUBLE) * (n - 1)) AS distance
  FROM cap_ranks
),
caps AS {{ once }}(
  SELECT
    {% for variable in with_cap %}
    MAX(CASE WHEN capped = {{ loop.index0 }} AND cap > 0 THEN cap END) AS cap_{{ plan.variables[variable] }}{% if not loop.last %},{% endif +%}
    {% endfor %}
  FROM (
    SELECT capped, {{ interpolated(sql("y"), sql("distance")) }} AS cap FROM cap_distances WHERE distance < 1 GROUP BY capped
  ) AS found
),
{% endif %}
{% set with_spam_cap = plan.variables | selectattr("caps_spammers") | list %}
{% if with_spam_cap %}
largest AS {{ once }}(
  SELECT
    {% for variable in with_spam_cap %}
    MAX({{ only_if(counts(variable.gate), uncapped(variable)) }}) AS most_{{ plan.variables[variable] }}{% if not loop.last %},{% endif +%}
    {% endfor %}
  FROM measured
  WHERE {{ analyzed(plan) }} AND is_spammer = 0
),
{% endif %}
variables AS (
  SELECT
    {% for variable, name in plan.variables.items() %}
    {# Adding 0 unpacks a file's dictionary once, where each product would do it again. #}
    {{ only_if(counts(variable.gate), capped(variable, name)) }}{% if plan.sums_products %} + 0e0{% endif %} AS {{ name }},
    {% if variable.cap %}
    cap_{{ name }},
    {% endif %}
    {% endfor %}
    {% for gate, name in plan.open_tallies.items() %}
    CASE WHEN {{ all_of(kept, sql("NOT (") ~ closed(gate) ~ sql(")")) }} THEN 1 ELSE 0 END AS {{ name }},
    {% endfor %}
    {% for (gate, measures), name in plan.zero_tallies.items() %}
    CASE WHEN {{ all_of(counts(gate), sql("NOT (") ~ filled(measures) ~ sql(")")) }} THEN 1 ELSE 0 END AS {{ name }},
    {% endfor %}
    measured.*
  FROM measured{% if with_cap %} CROSS JOIN caps{% endif %}{% if with_spam_cap %} CROSS JOIN largest{% endif +%}
)
