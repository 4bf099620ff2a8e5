{#- Rows that already sum up many units are cells as they stand, under the names that moments.sql gives. #}
{% set size = plan.measures[plan.size] %}
{% include "variables.sql" %}

SELECT
  {{ plan.always + sets[0] }},
  {% for name in plan.tallies %}
  {{ name }} * {{ size }} AS {{ name }},
  {% endfor %}
  {% for variable, name in plan.variables.items() %}
  {% set sd = plan.measures.get(variable.sd) %}
  {% set mean %}{{ name }}{% if not sd %} / NULLIF({{ size }}, 0){% endif %}{% endset %}
  {% set variance %}{% if sd %}{{ sd }} * {{ sd }} * ({{ size }} - 1) / NULLIF({{ size }}, 0){% else %}{{ mean }} * (1 - {{ mean }}){% endif %}{% endset %}
  CASE WHEN {{ name }} IS NOT NULL THEN {{ size }} END AS n_{{ name }},
  {{ mean }} AS mean_{{ name }},
  {{ variance }} AS cov_{{ name }}_{{ name }},
  {% if sd %}2 * {{ mean }} * {% endif %}{{ variance }} AS cov_{{ name }}_{{ name }}_{{ name }},
  CASE WHEN {% if sd %}{{ sd }} < 0 OR ({{ sd }} IS NULL AND {{ size }} > 1 AND {{ name }} IS NOT NULL){% else %}{{ name }} <> FLOOR({{ name }}) OR {{ name }} NOT BETWEEN 0 AND {{ size }}{% endif %} THEN 1 ELSE 0 END AS impossible_{{ name }},
  {% endfor %}
  {{ size }} AS units
FROM variables
ORDER BY {{ plan.always + sets[0] }}
LIMIT {{ limit }}
