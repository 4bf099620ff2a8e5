{#- Text cells, trimmed, with empty ones as NULL. A row with nothing in it is no row. #}
{% macro cell(name) %}NULLIF(TRIM({{ name }}), ''){% endmacro %}
{% macro select(cells) %}
SELECT
  {% for column in kept %}
  {{ cell(column.sql) }} AS {{ column.sql }}{% if not loop.last %},{% endif +%}
  {% endfor %}
FROM {{ caller() }}
WHERE COALESCE({% for name in cells %}{{ cell(name) }}{% if not loop.last %}, {% endif %}{% endfor %}) IS NOT NULL
{%- endmacro %}
CREATE TEMP TABLE {{ name }} AS
{% for scan in scans %}
{% call select(scan.cells) %}read_csv(
  [{{ scan.paths }}], delim = {{ scan.delimiter }}, quote = '"', escape = '"', header = true,
  auto_detect = false, strict_mode = true, hive_partitioning = false,
  columns = { {%- for name in scan.cells %}{{ name }}: 'VARCHAR'{% if not loop.last %}, {% endif %}{% endfor -%} }
){% endcall +%}
{% if not loop.last %}
UNION ALL
{% endif %}
{% else %}
{% call select(columns | map(attribute="sql")) %}{{ relation }}{% endcall %}
{% endfor %}
