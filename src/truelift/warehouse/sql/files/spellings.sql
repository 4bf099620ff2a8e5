{#- Each macro reads one way of spelling a value, and gives NULL for text that is not spelled that way. #}
{% import "values.sql" as values %}
{% set as_text, trimmed, double, is_gap, yes_or_no = values.as_text, values.trimmed, values.double, values.is_gap, values.yes_or_no %}

{#- True of all text that is empty or has a space at an end, at a tenth of the cost of trimming it. #}
{% macro may_need_trimming(v) %}({{ v }} < '!' OR strlen({{ v }}) <> LENGTH({{ v }}) OR suffix({{ v }}, ' ') OR suffix({{ v }}, chr(9))){% endmacro %}

{% macro filled(v) %}NULLIF({{ trimmed(v) }}, ''){% endmacro %}

{% macro float_as_text(v) %}CASE WHEN NOT ISNAN({{ v }}) THEN {{ values.whole_as_text(v, as_text(v)) }} END{% endmacro %}

{% macro not_nan(v) %}CASE WHEN NOT ISNAN({{ v }}) THEN 1 END{% endmacro %}

{% macro composed(v) %}nfc_normalize({{ v }}){% endmacro %}

{#- Whole-number ids that a program formatted: 12.0 by pandas, 1e+05 by R, 1,234 by a spreadsheet. #}
{% macro formatted_id(v) -%}
CASE WHEN regexp_full_match({{ v }}, '-?\d+([.,]00?|\.0{4,})?') THEN regexp_replace({{ v }}, '[.,]0+$', '')
  WHEN regexp_full_match({{ v }}, '[1-9]\d{0,2}((,\d{3})+(\.00?)?|(\.\d{3})+(,00?)?)') THEN regexp_replace({{ v }}, '[.,]00?$|[.,]', '', 'g')
  WHEN regexp_full_match({{ v }}, '\d(\.\d+)?e\+(0\d|1[0-4])') AND TRY_CAST({{ v }} AS DOUBLE) % 1 = 0 THEN CAST(CAST(TRY_CAST({{ v }} AS DOUBLE) AS BIGINT) AS VARCHAR) END
{%- endmacro %}

{#- Numbers #}

{% macro finite(v, message) -%}
CASE WHEN ISFINITE({{ v }}) THEN CAST({{ v }} AS DOUBLE) WHEN ISINF({{ v }}) THEN ERROR({{ message }}) END
{%- endmacro %}

{% macro plain_number(v) -%}
CASE WHEN ISFINITE(TRY_CAST({{ v }} AS DOUBLE)) AND NOT CONTAINS({{ v }}, '_') THEN TRY_CAST({{ v }} AS DOUBLE) END
{%- endmacro %}

{#- A `known_` macro reads a column in which every value is known to fit, or to be a gap, and so needs no guard. #}
{% macro known_plain_number(v) %}NULLIF(TRY_CAST({{ v }} AS DOUBLE), CAST('NaN' AS DOUBLE)){% endmacro %}

{% macro whole_number(v) %}CASE WHEN regexp_full_match({{ v }}, '-?\d+') THEN TRY_CAST({{ v }} AS HUGEINT) END{% endmacro %}

{% macro currency(v) %}NULLIF(regexp_extract({{ v }}, '[A-Z]{0,2}\p{Sc}'), ''){% endmacro %}

{#- In an accountant's format, $ - is zero and (5) is negative. #}
{% macro _bare(v) -%}
regexp_replace(regexp_replace(regexp_replace(REPLACE({{ v }}, '−', '-'), '^[A-Z]{0,2}\p{Sc}\pZ*-$|^-\pZ*\p{Sc}$', '0'), '^([-+(]?)[A-Z]{0,2}\p{Sc}\pZ*|\pZ*\p{Sc}(\)?)$', '\1\2'), '^\((.*)\)$', '-\1')
{%- endmacro %}

{% macro _formatted(v, thousands, decimal) -%}
CASE WHEN regexp_full_match({{ _bare(v) }}, {{ "[-+]?([1-9]\\d{0,2}([" + thousands + "\\pZ'’]\\d{3})+|\\d*)([" + decimal + "]\\d*)?([eE][-+]?\\d\\d?)?" }})
  THEN TRY_CAST(REPLACE(regexp_replace({{ _bare(v) }}, {{ "[" + thousands + "\\pZ'’]" }}, '', 'g'), ',', '.') AS DOUBLE) END
{%- endmacro %}

{% macro decimal_point(v) %}{{ _formatted(v, ",", ".") }}{% endmacro %}

{% macro decimal_comma(v) %}{{ _formatted(v, ".", ",") }}{% endmacro %}

{#- A bare 0 is the same with or without the sign; a bare 12 beside 12% is not. #}
{% macro _before_percent(v) %}NULLIF(regexp_replace(regexp_extract({{ v }}, '^(.*%|0)$'), '\pZ*%$', ''), ''){% endmacro %}

{% macro percent_point(v) %}({{ decimal_point(_before_percent(v)) }} / 100){% endmacro %}

{% macro percent_comma(v) %}({{ decimal_comma(_before_percent(v)) }} / 100){% endmacro %}

{% macro without_percent(v) %}regexp_replace({{ v }}, '\pZ*%$', ''){% endmacro %}

{#- Times. A cast from text to TIMESTAMP drops an offset or "PM" in silence, hence the guards. #}

{% macro iso_without_zone(v) -%}
CASE WHEN regexp_full_match({{ v }}, '[12]\d{3}-\d\d-\d\d([ T][\d:.]+)?') THEN {{ known_iso_without_zone(v) }} END
{%- endmacro %}
{% macro known_iso_without_zone(v) %}TRY_CAST({{ v }} AS TIMESTAMP){% endmacro %}

{% macro iso_with_offset(v) -%}
CASE WHEN regexp_full_match({{ v }}, '[12]\d{3}-\d\d-\d\d[ T]\d\d:\d\d:[\d.]+(Z|[-+][\d:]+| UTC)') THEN {{ known_iso_with_offset(v) }} END
{%- endmacro %}
{% macro known_iso_with_offset(v) %}{{ in_utc(_cast_zoned(v)) }}{% endmacro %}

{% macro in_utc(zoned) %}make_timestamp(epoch_us({{ zoned }})){% endmacro %}

{% macro _instant(v) -%}
[regexp_replace(regexp_replace({{ v }}, '^(\S+?),?[ T]+(\d\d?:\d\d)([^:\d]|$)', '\1 \2:00\3'), '(:[\d.]+) *(?:UTC|GMT)? *([-+]\d[\d:]*|[AaPp][Mm])$', '\1\2')].list_transform(lambda text:
  CASE WHEN NOT regexp_matches(text, '^[12]\d{3}-') THEN NULL
    WHEN regexp_matches(text, '\d[AaPp][Mm]$') THEN {{ in_utc(_cast_zoned(_twelve_hour())) }}
    WHEN NOT regexp_matches(text, ':.*\d +[A-Za-z]{2,5}$') OR regexp_matches(text, ' (UTC|GMT)$') THEN {{ in_utc(_cast_zoned(_text())) }} END)[1]
{%- endmacro %}
{% macro _text() %}text{% endmacro %}
{% macro _twelve_hour() %}try_strptime(REPLACE(text, ', ', ' '), ['%Y-%m-%d %I:%M:%S%p', '%Y-%m-%d %I:%M:%S.%f%p']){% endmacro %}
{% macro _cast_zoned(v) %}TRY_CAST({{ v }} AS TIMESTAMPTZ){% endmacro %}

{% macro _reordered(v, pattern, order) %}regexp_replace({{ v }}, {{ pattern }}, {{ order }}){% endmacro %}

{#- Year-first dates among the others are refused: a spreadsheet leaves that mix, with their day and month swapped. #}
{% macro _unless_year_first(v) %}regexp_replace({{ v }}, '^\d{4}-.*', ''){% endmacro %}

{% macro _with_century(v) %}{{ _reordered(_unless_year_first(v), "^(\\d\\d?[-/.]\\d\\d?[-/.])(\\d\\d)(\\D|$)", "\\120\\2\\3") }}{% endmacro %}

{% macro year_first(v) %}{{ _instant(_reordered(v, "^(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?),?", "\\1-\\2-\\3")) }}{% endmacro %}

{% macro dmy(v) %}{{ _instant(_reordered(_with_century(v), "^(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d{4}),?", "\\3-\\2-\\1")) }}{% endmacro %}

{#- No country writes the month first with dots. #}
{% macro mdy(v) %}{{ _instant(_reordered(_with_century(v), "^(\\d\\d?)[-/](\\d\\d?)[-/](\\d{4}),?", "\\3-\\1-\\2")) }}{% endmacro %}

{% macro ymd(v) %}{{ _instant(_reordered(v, "^(\\d\\d)[-/.](\\d\\d)[-/.](\\d\\d)(\\D|$)", "20\\1-\\2-\\3\\4")) }}{% endmacro %}

{% macro _named_day_as_iso(v) -%}
strftime(try_strptime(regexp_replace(regexp_replace({{ v }}, ',? +\d\d?:.*', ''), '[-, ]+', ' ', 'g'), ['%d %b %y', '%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y', '%a %d %b %Y', '%A %d %B %Y', '%A %B %d %Y']), '%Y-%m-%d') || regexp_extract({{ v }}, ' \d\d?:.*')
{%- endmacro %}

{% macro month_name(v) %}{{ _instant(_named_day_as_iso(v)) }}{% endmacro %}

{% macro _between(v, low, high) %}CASE WHEN TRY_CAST({{ v }} AS DOUBLE) BETWEEN {{ low }} AND {{ high }} THEN TRY_CAST({{ v }} AS DOUBLE) END{% endmacro %}

{% macro yyyymmdd(v) %}try_strptime(CAST(CAST({{ _between(v, 19000101, 21991231) }} AS BIGINT) AS VARCHAR), '%Y%m%d'){% endmacro %}

{% macro yyyymmddhh(v) %}try_strptime(CAST(CAST({{ _between(v, 2000010100, 2099123123) }} AS BIGINT) AS VARCHAR), '%Y%m%d%H'){% endmacro %}

{% macro _epoch(v, per_second) %}make_timestamp(CAST({{ _between(v, EPOCH_SECONDS[0] * per_second, EPOCH_SECONDS[1] * per_second) }} * {{ 1e6 / per_second }} AS BIGINT)){% endmacro %}
{% macro epoch_seconds(v) %}{{ _epoch(v, 1) }}{% endmacro %}
{% macro epoch_milliseconds(v) %}{{ _epoch(v, 1000) }}{% endmacro %}
{% macro epoch_microseconds(v) %}{{ _epoch(v, 1000000) }}{% endmacro %}
{% macro epoch_nanoseconds(v) %}{{ _epoch(v, 1000000000) }}{% endmacro %}

{% macro spreadsheet_serial(v) %}(TIMESTAMP '1899-12-30' + to_seconds(ROUND({{ _between(v, 32874, 73051) }} * 86400))){% endmacro %}

{% macro timestamp(v) %}CAST({{ v }} AS TIMESTAMP){% endmacro %}
{% macro local_to_utc(v, zone) %}make_timestamp(epoch_us(timezone({{ zone }}, {{ v }}))){% endmacro %}
{% macro utc_to_local(v, zone) %}timezone({{ zone }}, make_timestamptz(epoch_us({{ v }}))){% endmacro %}
