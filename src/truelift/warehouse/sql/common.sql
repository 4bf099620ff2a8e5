{#- Templates outside files/ are written in DuckDB's dialect, using only what converts to Trino and PostgreSQL. #}

{% macro between(start, stop) -%}
{% if start %}ts >= {{ start }}{% else %}ts IS NOT NULL{% endif %}{% if stop %} AND ts < {{ stop }}{% endif %}
{%- endmacro %}

{#- Text becomes a small whole number at once: cheaper to group by, and none of it comes back. #}
{% macro code(column, values) -%}
CASE {{ column }}{% for value in values %} WHEN {{ value }} THEN {{ loop.index0 }}{% endfor %} ELSE {{ values | length }} END
{%- endmacro %}

{% macro segment_code(segment) -%}
CASE WHEN {{ segment.name }} IS NULL THEN {{ segment.empty_code }} ELSE {% if segment.values %}{{ code(segment.name, segment.values) }}{% else %}0{% endif %} END
{%- endmacro %}
