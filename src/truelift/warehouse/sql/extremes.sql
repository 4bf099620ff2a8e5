{#- The few values that lie farthest from a metric's mean, whichever arm they are in. #}
{% include "variables.sql" %}

{% for name, mean in means.items() %}
(
  SELECT {{ loop.index0 }} AS metric, arm, {{ name }} AS y
  FROM variables
  WHERE arm BETWEEN 0 AND {{ plan.arms | length - 1 }} AND {{ name }} IS NOT NULL
  ORDER BY ABS({{ name }} - {{ mean }}) DESC, y, arm
  LIMIT {{ limit }}
)
{% if not loop.last %}
UNION ALL
{% endif %}
{% endfor %}
