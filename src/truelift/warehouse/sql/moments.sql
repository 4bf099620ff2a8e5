{#- One pass gives every metric's moments in every cell. Nothing is a raw sum of squares, which loses precision. #}
{% macro centred(name) %}{% if name in shifts %}({{ name }} - {{ shifts[name] }}){% else %}{{ name }}{% endif %}{% endmacro %}
{% macro groups(always) -%}
{% if sets | length == 1 %}{{ always + sets[0] }}{% else %}GROUPING SETS ({% for set in sets %}({{ always + set }}){% if not loop.last %}, {% endif %}{% endfor %}){% endif %}
{%- endmacro %}
{% set keys = plan.always + sets | sum(start=[]) %}
{% set capped = plan.variables | selectattr("cap") | list %}
{% include "variables.sql" %}
{% if buckets %},
bucketed AS (
  SELECT variables.*, {{ buckets.expression }} AS bucket FROM variables
)
{% endif %}
{% set rows %}{% if buckets %}bucketed{% else %}variables{% endif %}{% endset %}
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
  {% for variable in capped %}
  MAX(cap_{{ plan.variables[variable] }}) AS cap_{{ plan.variables[variable] }},
  {% endfor %}
  {% for name in plan.outcomes %}
  COUNT({{ name }}) AS n_{{ name }},
  {% if plan.clustered %}
  MIN(min_{{ name }}) AS min_{{ name }}, MAX(max_{{ name }}) AS max_{{ name }}, SUM(fractional_{{ name }}) AS fractional_{{ name }},
  {% else %}
  MIN({{ name }}) AS min_{{ name }}, MAX({{ name }}) AS max_{{ name }},
  {% endif %}
  {% endfor %}
  {% for name in plan.variables.values() %}
  AVG({{ centred(name) }}) AS mean_{{ name }},
  {% endfor %}
  {% for a, b in plan.products(2) %}
  {% if a == b %}VAR_POP({{ centred(a) }}){% else %}COVAR_POP({{ centred(a) }}, {{ centred(b) }}){% endif %} AS cov_{{ a }}_{{ b }},
  {% endfor %}
  {% for a, b, c in plan.products(3) if plan.measures_skew %}
  COVAR_POP({{ centred(a) }}, {{ centred(b) }} * {{ centred(c) }}) AS cov_{{ a }}_{{ b }}_{{ c }},
  {% endfor %}
  {% if plan.clustered %}
  SUM(units) AS units,
  {% endif %}
  COUNT(*) AS {% if plan.clustered %}clusters{% else %}units{% endif +%}
{% if plan.clustered %}
FROM clusters
GROUP BY {{ keys }}
{% else %}
FROM {{ rows }}
GROUP BY {{ groups(plan.always) }}
{% endif %}
ORDER BY {{ keys }}
