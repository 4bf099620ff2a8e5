{#- Columns of objects: JSON, a struct or a map, or the dicts that pandas writes into a CSV. #}

{% macro _from_python(v) -%}
regexp_replace(regexp_replace(regexp_replace({{ v }}, '"([^"]*)"|''([^'']*)''', '"\1\2"', 'g'), '": (True|False)\b', '": "\1"', 'g'), '": (None|nan)\b', '": null', 'g')
{%- endmacro %}

{% macro parsed(column) -%}
{% if column.family == "text" %}COALESCE(TRY_CAST({{ column.sql }} AS JSON), TRY_CAST({{ _from_python(column.sql) }} AS JSON)){% else %}to_json({{ column.sql }}){% endif %}
{%- endmacro %}

{% macro value(column, pointer) %}NULLIF(TRIM(json_extract_string({{ parsed(column) }}, {{ pointer }})), ''){% endmacro %}

{% macro is_broken(column) %}starts_with(CAST({{ column.sql }} AS VARCHAR), '{') AND {{ parsed(column) }} IS NULL{% endmacro %}

{% macro common_keys(column, relation, limit) -%}
SELECT key FROM (SELECT UNNEST(json_keys({{ parsed(column) }})) AS key FROM {{ relation }})
WHERE key <> '' GROUP BY key ORDER BY COUNT(*) DESC, key LIMIT {{ limit }}
{%- endmacro %}
