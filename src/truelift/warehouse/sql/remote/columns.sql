{#- Reading a column is where the engines differ most, so these are in each one's own dialect and not converted. #}

{% macro equals(v, value) %}{{ v }} = {{ value }}{% endmacro %}

{% macro double(v) %}CAST({{ v }} AS DOUBLE{% if dialect != "trino" %} PRECISION{% endif %}){% endmacro %}

{% macro not_nan(v) -%}
{% if dialect == "trino" %}IF(is_nan({{ v }}), NULL, {{ v }}){% else %}NULLIF({{ v }}, {{ double("NaN") }}){% endif %}
{%- endmacro %}

{% macro trimmed(v) %}TRIM(CAST({{ v }} AS VARCHAR)){% endmacro %}

{% macro without_trailing(characters, v) %}RTRIM(CAST({{ v }} AS VARCHAR), {{ characters }}){% endmacro %}

{#- Trino would spell 1.5 as 1.5E0. #}
{% macro float_as_text(v) -%}
{{ without_trailing(".", without_trailing("0", sql("CAST(") ~ not_nan(v) ~ sql(" AS DECIMAL(38, 9))"))) }}
{%- endmacro %}

{#- PostgreSQL would otherwise sort and compare text by the server's language. #}
{% macro label(v, family) -%}
{{ float_as_text(v) if family == "float" else trimmed(v) }}{% if dialect == "postgres" %} COLLATE "C"{% endif %}
{%- endmacro %}

{#- Text that is no number makes the cast fail, with a message that names the column. #}
{% macro number(v, family, name) -%}
{% if family == "boolean" %}{{ double(sql("CASE WHEN ") ~ v ~ sql(" THEN 1 WHEN NOT ") ~ v ~ sql(" THEN 0 END")) }}
{%- elif family == "integer" %}{{ double(v) }}
{%- elif family == "text" %}CASE WHEN UPPER({{ trimmed(v) }}) IN ({{ BLANKS }}, 'NONE') THEN NULL WHEN LOWER({{ trimmed(v) }}) IN ({{ YES }}) THEN 1 WHEN LOWER({{ trimmed(v) }}) IN ({{ NO }}) THEN 0
    WHEN {{ without_trailing("0123456789.+-eE", trimmed(v)) }} = '' THEN {{ double(trimmed(v)) }}
    ELSE {% set complaint %}{{ "not a number in the column " ~ name ~ ": " }} || {{ trimmed(v) }}{% endset %}{{ double(complaint) }} END
{%- else %}{{ not_nan(double(v)) }}{% endif %}
{%- endmacro %}

{#- Times. A `timestamp` has no zone; an `instant` has one. #}

{% macro timestamp(v) %}CAST({{ v }} AS {% if dialect == "snowflake" %}TIMESTAMP_NTZ{% else %}TIMESTAMP(6){% endif %}){% endmacro %}

{% macro instant(v) %}CAST({{ v }} AS {% if dialect == "snowflake" %}TIMESTAMP_TZ{% else %}TIMESTAMP(6) WITH TIME ZONE{% endif %}){% endmacro %}

{% macro in_utc(v) -%}
{% if dialect == "snowflake" %}{{ timestamp(sql("CONVERT_TIMEZONE('UTC', ") ~ v ~ sql(")")) }}{% else %}{{ timestamp(v ~ sql(" AT TIME ZONE 'UTC'")) }}{% endif %}
{%- endmacro %}

{% macro converted(v, from_zone, to_zone) -%}
{% if from_zone == to_zone %}{{ v }}
{%- elif dialect == "snowflake" %}CONVERT_TIMEZONE({{ from_zone }}, {{ to_zone }}, {{ v }})
{%- elif dialect == "trino" %}CAST(with_timezone({{ v }}, {{ from_zone }}) AT TIME ZONE {{ to_zone }} AS TIMESTAMP(6))
{%- else %}(({{ v }} AT TIME ZONE {{ from_zone }}) AT TIME ZONE {{ to_zone }}){% endif %}
{%- endmacro %}

{#- The hour that autumn repeats is read as its second pass, as DuckDB and PostgreSQL do and Trino does not. #}
{% macro local_to_utc(v, zone) -%}
{% if dialect == "trino" and zone != "UTC" %}
{% set an_hour_on = converted(v ~ sql(" + INTERVAL '1' HOUR"), zone, "UTC") %}
GREATEST({{ converted(v, zone, "UTC") }}, {{ an_hour_on }} - INTERVAL '1' HOUR)
{%- else %}{{ converted(v, zone, "UTC") }}{% endif %}
{%- endmacro %}

{#- A cast alone would drop an offset, or guess at 01/02/2026, in silence. Other text makes the cast fail. #}
{% macro iso_text(v, zone) -%}
{% set text = trimmed(v) %}
{% set spaced %}SUBSTR({{ text }}, 1, 10) || REPLACE(SUBSTR({{ text }}, 11, 1), 'T', ' ') || SUBSTR({{ text }}, 12){% endset %}
CASE WHEN UPPER({{ text }}) IN ({{ BLANKS }}, 'NONE') THEN NULL
    WHEN {{ text }} NOT LIKE '____-__-__%' THEN {{ timestamp(sql("'not an ISO time: ' || ") ~ text) }}
    WHEN {{ without_trailing("0123456789:.", sql("SUBSTR(") ~ text ~ sql(", 12)")) }} = '' THEN {{ local_to_utc(timestamp(spaced), zone) }}
    ELSE {{ in_utc(instant(spaced)) }} END
{%- endmacro %}

{% macro yyyymmdd(v) -%}
{% set text = trimmed(v) %}
{{ timestamp(sql("SUBSTR(") ~ text ~ sql(", 1, 4) || '-' || SUBSTR(") ~ text ~ sql(", 5, 2) || '-' || SUBSTR(") ~ text ~ sql(", 7)")) }}
{%- endmacro %}

{% macro epoch(v, per_second) -%}
{% set microseconds %}CAST(ROUND({{ double(v) }} * {{ 1e6 / per_second }}) AS BIGINT){% endset %}
{% if dialect == "snowflake" %}TO_TIMESTAMP_NTZ({{ microseconds }}, 6)
{%- elif dialect == "trino" %}{{ in_utc(sql("from_unixtime_nanos(") ~ microseconds ~ sql(" * 1000)")) }}
{%- else %}(TIMESTAMP '1970-01-01' + {{ microseconds }} * INTERVAL '1 microsecond'){% endif %}
{%- endmacro %}
