{#- The templates in this folder are in DuckDB's dialect, and use only what converts to every other engine's. #}

{% macro between(start, stop) -%}
{% if start %}ts >= {{ start }}{% else %}ts IS NOT NULL{% endif %}{% if stop %} AND ts < {{ stop }}{% endif %}
{%- endmacro %}

{#- Text becomes a small whole number at once: cheaper to group by, and none of it comes back. #}
{% macro code(column, values) -%}
{% if dialect == "duckdb" %}COALESCE(list_position([{{ values }}], {{ column }}) - 1, {{ values | length }})
{%- else %}CASE {{ column }}{% for value in values %} WHEN {{ value }} THEN {{ loop.index0 }}{% endfor %} ELSE {{ values | length }} END{% endif %}
{%- endmacro %}

{% macro segment_code(segment, empty) -%}
CASE WHEN {{ segment.name }} <> '' THEN {% if segment.values %}{{ code(segment.name, segment.values) }}{% else %}0{% endif %} ELSE {{ empty }} END
{%- endmacro %}

{% macro analyzed(plan) %}arm BETWEEN 0 AND {{ plan.arms | length - 1 }}{% endmacro %}

{#- `copies` repeats each row once for each of several columns and `pick` takes that copy's column, so that one
    scan serves them all. #}
{% macro copies(count, name) -%}
{% if count > 1 %} CROSS JOIN (VALUES {% for index in range(count) %}({{ index }}){% if not loop.last %}, {% endif %}{% endfor %}) AS each_{{ name }} ({{ name }}){% endif %}
{%- endmacro %}

{% macro pick(name, values) -%}
{% if values | unique | list | length == 1 %}{{ values[0] }}{% else %}CASE {{ name }}{% for value in values %} WHEN {{ loop.index0 }} THEN {{ value }}{% endfor %} END{% endif %}
{%- endmacro %}

{% macro place(count, name) %}{% if count > 1 %}{{ name }}{% else %}0 AS {{ name }}{% endif %}{% endmacro %}

{#- Between the one or two values that lie within a rank of the wanted one, as NumPy interpolates. #}
{% macro interpolated(y, distance) -%}
CASE WHEN MIN({{ y }}) = MAX({{ y }}) THEN MIN({{ y }}) ELSE SUM({{ y }} * (1 - {{ distance }})) END
{%- endmacro %}

{% macro is_padded() %}unit LIKE '0_%' AND LTRIM(CAST(unit AS VARCHAR), '0123456789') = ''{% endmacro %}
