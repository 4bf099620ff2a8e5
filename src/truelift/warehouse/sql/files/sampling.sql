{#- Looking at a table in order to describe it. Samples go by a hash, so that they are the same each time. #}

{% macro row_count(relation) %}SELECT COUNT(*) FROM {{ relation }}{% endmacro %}

{% macro sample(name, relation, condition, one_in) -%}
CREATE OR REPLACE TEMP TABLE {{ name }} AS
SELECT * FROM {{ relation }} WHERE {{ condition }} QUALIFY hash(ROW_NUMBER() OVER ()) % {{ one_in }} = 0
{%- endmacro %}

{% macro some_keys(key, one_in) %}{{ key }} IS NOT NULL AND hash({{ key }}) % {{ one_in }} = 0{% endmacro %}

{% macro keys_among(key, other, relation) %}{{ key }} IN (SELECT {{ other }} FROM {{ relation }}){% endmacro %}

{% macro cells(values, relation) %}SELECT {{ values }} FROM {{ relation }}{% endmacro %}

{% macro key_counts(key, relation) %}SELECT COUNT({{ key }}), COUNT(DISTINCT {{ key }}) FROM {{ relation }}{% endmacro %}

{% macro shared_keys(key, relation, other, other_relation) -%}
SELECT COUNT(DISTINCT {{ key }}) FROM {{ relation }} WHERE {{ keys_among(key, other, other_relation) }}
{%- endmacro %}

{% macro highest_number(text, relation) -%}
SELECT MAX(TRY_CAST(regexp_extract({{ text }}, '(\d+)(\.0+)?$', 1) AS HUGEINT)) FROM {{ relation }}
{%- endmacro %}
