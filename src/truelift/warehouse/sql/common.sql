{#- The templates in this folder are in DuckDB's dialect, and use only what converts to every other engine's. #}

{% macro between(start, stop) -%}
{% if start %}ts >= {{ start }}{% else %}ts IS NOT NULL{% endif %}{% if stop %} AND ts < {{ stop }}{% endif %}
{%- endmacro %}

{#- Text becomes a small whole number at once: cheaper to group by, and none of it comes back. Where `values` are
    all that there are, a bare function call lets DuckDB work on a file's dictionary in place of its rows. #}
{% macro code(column, values, first, are_all) -%}
{% if dialect == "duckdb" %}
{% set place %}list_position([{{ values }}], {{ column }}){% if first == 0 %} - 1{% endif %}{% endset %}
{% if are_all %}{{ place }}{% else %}COALESCE({{ place }}, {{ first + values | length }}){% endif %}
{%- else %}CASE {{ column }}{% for value in values %} WHEN {{ value }} THEN {{ first + loop.index0 }}{% endfor %} ELSE {{ first + values | length }} END{% endif %}
{%- endmacro %}

{% macro segment_code(segment, empty) -%}
{% set label %}{% if segment.respelled %}CASE {{ segment.name }}{% for rare, usual in segment.respelled %} WHEN {{ rare }} THEN {{ usual }}{% endfor %} ELSE {{ segment.name }} END{% else %}{{ segment.name }}{% endif %}{% endset %}
{% if segment.has_only_values %}{{ code(label, segment.values, 1, true) }}
{%- else %}CASE WHEN {{ label }} <> '' THEN {% if segment.values %}{{ code(label, segment.values, 1, false) }}{% else %}1{% endif %} ELSE {{ empty }} END{% endif %}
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

{#- The CTE `name`: each `y` of `rows` with its place `i`, from 0, among the `n` that share its `keys`.
    DuckDB holds a window's partition in memory, but spills a plain sort, and numbers rows in the order they come. #}
{% macro ranking(name, rows, keys) -%}
{% if dialect == "duckdb" %}
{{ name }}_sorted AS MATERIALIZED (
  SELECT {{ keys }}, y, ROW_NUMBER() OVER () AS place FROM (SELECT {{ keys }}, y FROM {{ rows }} ORDER BY {{ keys }}, y)
),
{{ name }}_sizes AS (
  SELECT {{ keys }}, MIN(place) AS first_place, COUNT(*) AS n FROM {{ name }}_sorted GROUP BY {{ keys }}
),
{{ name }} AS NOT MATERIALIZED (
  SELECT {{ keys }}, y, place - first_place AS i, n FROM {{ name }}_sorted JOIN {{ name }}_sizes USING ({{ keys }})
)
{%- else %}
{{ name }} AS (
  SELECT {{ keys }}, y, ROW_NUMBER() OVER (PARTITION BY {{ keys }} ORDER BY y) - 1 AS i, COUNT(*) OVER (PARTITION BY {{ keys }}) AS n
  FROM {{ rows }}
)
{%- endif %}
{%- endmacro %}

{#- Between the one or two values that lie within a rank of the wanted one, as NumPy interpolates. #}
{% macro interpolated(y, distance) -%}
CASE WHEN MIN({{ y }}) = MAX({{ y }}) THEN MIN({{ y }}) ELSE SUM({{ y }} * (1 - {{ distance }})) END
{%- endmacro %}

{% macro is_digits() %}LTRIM(CAST(unit AS VARCHAR), '0123456789') = ''{% endmacro %}

{% macro is_padded() %}unit LIKE '0%' AND unit <> '0' AND {{ is_digits() }}{% endmacro %}
