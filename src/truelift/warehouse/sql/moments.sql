{#- One pass gives every metric's moments in every cell. #}
{% macro centred(name) %}{% if name in shifts %}({{ name }} - {{ shifts[name] }}){% else %}{{ name }}{% endif %}{% endmacro %}
{% set as_read = plan.as_read if plan.sums_products else {} %}
{# Counting the measure shares the work with the search for gaps. #}
{% macro count(name) %}COUNT({{ plan.measures[as_read[name]] if name in as_read else name }}){% endmacro %}
{% macro mean(value, counted) %}{% if plan.sums_products %}SUM({{ value }}) / {{ count(counted) }}{% else %}AVG({{ value }}){% endif %}{% endmacro %}
{% macro covariance(a, b, counted) -%}
{% if plan.sums_products %}{{ mean(a ~ sql(" * (") ~ b ~ sql(")"), counted) }} - ({{ mean(a, counted) }}) * ({{ mean(b, counted) }})
{%- elif a == b %}VAR_POP({{ a }}){% else %}COVAR_POP({{ a }}, {{ b }}){% endif %}
{%- endmacro %}
{% macro groups(always) -%}
{% if sets | length == 1 %}{{ always + sets[0] }}{% else %}GROUPING SETS ({% for set in sets %}({{ always + set }}){% if not loop.last %}, {% endif %}{% endfor %}){% endif %}
{%- endmacro %}
{% set keys = plan.always + sets | sum(start=[]) %}
{% set capped = plan.variables | selectattr("cap") | list %}
{% set binary = plan.binary %}
{% set rows = sql("bucketed" if plan.buckets else "variables") %}
{% include "variables.sql" %}
{% if plan.buckets %}{% include "buckets.sql" %}{% endif %}
{% if plan.clustered %},
clusters AS (
  SELECT
    {% for name in plan.variables.values() | list + plan.tallies %}
    SUM({{ name }}) AS {{ name }},
    {% endfor %}
    {% for variable in capped %}
    MAX(cap_{{ plan.variables[variable] }}) AS cap_{{ plan.variables[variable] }},
    {% endfor %}
    {% for name in plan.outcomes %}
    MIN({{ name }}) AS min_{{ name }}, MAX({{ name }}) AS max_{{ name }}, SUM(ABS({{ name }} * (1 - {{ name }}))) AS fractional_{{ name }},
    {% endfor %}
    COUNT(*) AS units,
    {{ keys }}
  FROM {{ rows }}
  GROUP BY {{ groups(plan.always + [plan.cluster_column]) }}
)
{% endif %}

SELECT
  {{ keys }},
  {% for name in plan.tallies %}
  SUM({{ name }}) AS {{ name }},
  {% endfor %}
  {% for measure, name in plan.measures.items() if measure.column in plan.filled %}
  COUNT(*) - COUNT({{ name }}) AS gaps_{{ measure.column }},
  {% endfor %}
  {% for variable in capped %}
  MAX(cap_{{ plan.variables[variable] }}) AS cap_{{ plan.variables[variable] }},
  {% endfor %}
  {% for name in plan.outcomes %}
  {{ count(name) }} AS n_{{ name }},
  {% if plan.clustered %}
  MIN(min_{{ name }}) AS min_{{ name }}, MAX(max_{{ name }}) AS max_{{ name }}, SUM(fractional_{{ name }}) AS fractional_{{ name }},
  {% elif name not in binary %}
  MIN({{ name }}) AS min_{{ name }}, MAX({{ name }}) AS max_{{ name }},
  {% endif %}
  {% endfor %}
  {% for name in plan.variables.values() %}
  {{ mean(centred(name), name) }} AS mean_{{ name }},
  {% endfor %}
  {% for a, b in plan.products(2) %}
  {% if a == b and a in binary and not plan.clustered %}
  {{ mean(a, a) }} * (1 - {{ mean(a, a) }}) AS cov_{{ a }}_{{ b }},
  {% else %}
  {{ covariance(centred(a), centred(b), a) }} AS cov_{{ a }}_{{ b }},
  {% endif %}
  {% endfor %}
  {% for a, b, c in plan.products(3) if plan.measures_skew %}
  {{ covariance(centred(a), centred(b) ~ sql(" * ") ~ centred(c), a) }} AS cov_{{ a }}_{{ b }}_{{ c }},
  {% endfor %}
{% if plan.clustered %}
  SUM(units) AS units,
  COUNT(*) AS clusters
FROM clusters
GROUP BY {{ keys }}
{% else %}
  COUNT(*) AS units
FROM {{ rows }}
GROUP BY {{ groups(plan.always) }}
{% endif %}
ORDER BY {{ keys }}
