{#- Text cells, trimmed, with empty ones as NULL. A row with nothing in it is no row, and nor is the header again,
    as joining files leaves it. With no spelling for NULL, DuckDB also refuses a row with an empty cell too many.
    The cells in `parsed` are numbers or flags, and an empty one fails the scan. #}
{% from "files/spellings.sql" import may_need_trimming %}
{% set types = {"text": "VARCHAR", "float": "DOUBLE", "boolean": "BOOLEAN"} %}
{% macro cell(name) -%}
CASE WHEN {{ may_need_trimming(name) }} THEN NULLIF(regexp_replace(NULLIF({{ name }}, ''), '^[\s\pZ\x{200B}\x{FEFF}]+|[\s\pZ\x{200B}\x{FEFF}]+$', '', 'g'), '') ELSE {{ name }} END
{%- endmacro %}
{% macro select(cells) %}
SELECT
  {% for column in kept %}
  {{ column.sql if column.sql in parsed else cell(column.sql) }} AS {{ column.sql }}{% if not loop.last %},{% endif +%}
  {% endfor %}
FROM {{ caller() }}
{% if parsed %}
WHERE TRUE
{%- else %}
WHERE CASE WHEN {{ cells | first }} BETWEEN '!' AND '~' THEN TRUE
  ELSE COALESCE({% for name in cells %}NULLIF(TRIM({{ name }}), ''){% if not loop.last %}, {% endif %}{% endfor %}) IS NOT NULL END
{%- endif %}
{%- endmacro %}
CREATE TEMP TABLE {{ name }} AS
{% for scan in scans %}
{% call select(scan.cells) %}read_csv(
  [{{ scan.paths }}], delim = {{ scan.delimiter }}, quote = '"', escape = '"', header = true, nullstr = chr(1),
  auto_detect = false, strict_mode = true, hive_partitioning = false,
  columns = { {%- for name in scan.cells %}{{ name }}: {{ types[parsed.get(name, "text")] }}{% if not loop.last %}, {% endif %}{% endfor -%} }
){% endcall +%}
{% if scan.titles %}
  AND NOT ({% for name, title in scan.titles %}CONTAINS({{ name }}, {{ title }}) AND {% endfor %}
  {%- for name, title in scan.titles %}COALESCE({{ cell(name) }}, '') = {{ title }}{% if not loop.last %} AND {% endif %}{% endfor %})
{% endif %}
{% if not loop.last %}
UNION ALL
{% endif %}
{% else %}
{% call select(columns | map(attribute="sql") | list) %}{{ relation }}{% endcall %}
{% endfor %}
