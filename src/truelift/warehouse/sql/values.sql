{#- What reading a value means in files and warehouses alike. These are not converted, so each suits every dialect. #}

{% macro as_text(v) %}CAST({{ v }} AS VARCHAR){% endmacro %}

{% macro trimmed(v) %}TRIM({{ as_text(v) }}){% endmacro %}

{% macro double(v) %}CAST({{ v }} AS DOUBLE{% if dialect in ("postgres", "snowflake") %} PRECISION{% endif %}){% endmacro %}

{#- Python's None is a gap among numbers or times, but may well be the name of an arm. #}
{% macro is_gap(text) %}({{ text }} IS NULL OR UPPER({{ text }}) IN ({{ BLANKS }}, 'NONE')){% endmacro %}

{% macro yes_or_no(text) -%}
CASE WHEN LOWER({{ text }}) IN ({{ YES }}) THEN 1e0 WHEN LOWER({{ text }}) IN ({{ NO }}) THEN 0e0 END
{%- endmacro %}

{#- 12.0 is the id or the label 12. #}
{% macro whole_as_text(v, otherwise) -%}
CASE WHEN {{ v }} = FLOOR({{ v }}) AND ABS({{ v }}) < 1e18 THEN CAST(CAST({{ v }} AS BIGINT) AS VARCHAR) ELSE {{ otherwise }} END
{%- endmacro %}
