{#- Reading a column is where the engines differ most, so these are in each one's own dialect and not converted. #}
{% from "values.sql" import double, is_gap, trimmed, whole_as_text, yes_or_no %}

{% macro equals(v, value) %}{{ v }} = {{ value }}{% endmacro %}

{% macro not_nan(v) -%}
{% if dialect == "trino" %}IF(is_nan({{ v }}), NULL, {{ v }}){% else %}NULLIF({{ v }}, {{ double("NaN") }}){% endif %}
{%- endmacro %}

{% macro without_trailing(characters, v) %}RTRIM(CAST({{ v }} AS VARCHAR), {{ characters }}){% endmacro %}

{#- SQL has no portable way to raise an error, but a cast that fails quotes its text. #}
{% macro complaint(fault, name, v) %}{{ fault ~ " in the column " ~ name ~ ": " }} || {{ trimmed(v) }}{% endmacro %}

{% macro decimal_as_text(v) %}{{ without_trailing(".", without_trailing("0", v)) }}{% endmacro %}

{#- Trino would spell 1.5 as 1.5E0, and PostgreSQL's decimal keeps only 15 digits of a double. #}
{% macro float_as_text(v) -%}
{{ whole_as_text(v, decimal_as_text(sql("CAST(") ~ not_nan(v) ~ sql(" AS DECIMAL(38, 9))"))) }}
{%- endmacro %}

{#- PostgreSQL would otherwise sort and compare text by the server's language. #}
{% macro _bytewise() %}{% if dialect == "postgres" %} COLLATE "C"{% endif %}{% endmacro %}

{% macro label(v, family) %}{{ float_as_text(v) if family == "float" else trimmed(v) }}{{ _bytewise() }}{% endmacro %}

{#- 12.0 is the id 12, after a trip through a column of floats. #}
{% macro text_id(v, family, name) -%}
{% set text = trimmed(v) %}
{% if family == "float" %}CASE WHEN ABS({{ not_nan(v) }}) > {{ EXACT_IN_A_DOUBLE }} THEN CAST({{ double(complaint("a rounded id", name, v)) }} AS VARCHAR) ELSE {{ float_as_text(v) }} END
{%- elif family in ("text", "decimal") %}CASE WHEN {{ text }} LIKE '%.0%' AND {{ without_trailing("0", text) }} LIKE '%.' AND {{ without_trailing("0123456789", decimal_as_text(text)) }} = '' THEN {{ decimal_as_text(text) }} ELSE NULLIF({{ text }}, '') END
{%- else %}NULLIF({{ text }}, ''){% endif %}{{ _bytewise() }}
{%- endmacro %}

{#- 1 for text that is a plain number or a flag, and 0 for a word, a date or a code such as 007. #}
{% macro looks_numeric(v) -%}
{% set text = trimmed(v) %}
CASE WHEN {{ is_gap(text) }} THEN NULL WHEN {{ yes_or_no(text) }} IS NOT NULL THEN 1
    WHEN {{ without_trailing("0123456789.", text) }} IN ('', '-') AND ({{ text }} NOT LIKE '0%' OR {{ text }} LIKE '0.%') THEN 1 ELSE 0 END
{%- endmacro %}

{% macro number(v, family, name) -%}
{% if family == "boolean" %}{{ double(sql("CASE WHEN ") ~ v ~ sql(" THEN 1 WHEN NOT ") ~ v ~ sql(" THEN 0 END")) }}
{%- elif family == "integer" %}{{ double(v) }}
{%- elif family == "text" %}CASE WHEN {{ is_gap(trimmed(v)) }} THEN NULL WHEN LOWER({{ trimmed(v) }}) IN ({{ YES }}, {{ NO }}) THEN {{ yes_or_no(trimmed(v)) }}
    WHEN {{ without_trailing("0123456789.+-eE", trimmed(v)) }} = '' THEN {{ double(trimmed(v)) }}
    ELSE {{ double(complaint("not a number", name, v)) }} END
{%- elif family == "float" %}CASE WHEN ABS({{ v }}) = {{ double("inf" if dialect == "snowflake" else "Infinity") }} THEN {{ double(complaint("an infinite value", name, v)) }} ELSE {{ not_nan(double(v)) }} END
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

{% macro is_not_iso(v) %}{{ v }} NOT LIKE '____-__-__%'{% endmacro %}

{% macro is_outside(v, low, high) %}{{ v }} NOT BETWEEN {{ low }} AND {{ high }}{% endmacro %}

{% macro is_not_of_length(v, length) %}LENGTH({{ v }}) <> {{ length }}{% endmacro %}

{% macro unless(misfit, name, v, time) -%}
CASE WHEN {{ misfit }} THEN {{ timestamp(complaint("a time unlike the others", name, v)) }} ELSE {{ time }} END
{%- endmacro %}

{#- A cast alone would drop an offset, or guess at 01/02/2026, in silence. Other text makes the cast fail. #}
{% macro iso_text(v, zone, name) -%}
{% set text = trimmed(v) %}
{% set spaced %}SUBSTR({{ text }}, 1, 10) || REPLACE(SUBSTR({{ text }}, 11, 1), 'T', ' ') || SUBSTR({{ text }}, 12){% endset %}
CASE WHEN {{ is_gap(text) }} THEN NULL
    WHEN {{ is_not_iso(text) }} THEN {{ timestamp(complaint("not an ISO time", name, v)) }}
    WHEN {{ without_trailing("0123456789:.", sql("SUBSTR(") ~ text ~ sql(", 12)")) }} = '' THEN {{ local_to_utc(timestamp(spaced), zone) }}
    ELSE {{ in_utc(instant(spaced)) }} END
{%- endmacro %}

{#- 20260301, or 2026030112 with the hour. #}
{% macro digits(v, length) -%}
{% set text = trimmed(v) %}
{% set spelled %}SUBSTR({{ text }}, 1, 4) || '-' || SUBSTR({{ text }}, 5, 2) || '-' || SUBSTR({{ text }}, 7, 2){% if length > 8 %} || ' ' || SUBSTR({{ text }}, 9) || ':00:00'{% endif %}{% endset %}
{{ timestamp(spelled) }}
{%- endmacro %}

{% macro epoch(v, per_second) -%}
{% set microseconds %}CAST(ROUND({{ double(v) }} * {{ 1e6 / per_second }}) AS BIGINT){% endset %}
{% if dialect == "snowflake" %}TO_TIMESTAMP_NTZ({{ microseconds }}, 6)
{%- elif dialect == "trino" %}{{ in_utc(sql("from_unixtime_nanos(") ~ microseconds ~ sql(" * 1000)")) }}
{%- else %}(TIMESTAMP '1970-01-01' + {{ microseconds }} * INTERVAL '1 microsecond'){% endif %}
{%- endmacro %}
