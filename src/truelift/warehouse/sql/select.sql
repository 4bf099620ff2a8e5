SELECT
  {% for name, expression in columns.items() %}
  {{ expression }} AS {{ name }}{% if not loop.last %},{% endif +%}
  {% endfor %}
FROM {{ relation }}
{% for condition in conditions %}
{% if loop.first %}WHERE{% else %}  AND{% endif %} ({{ condition }})
{% endfor %}
