{#- Distinct units by day: those who should have been exposed, and those who were. Each table is read once. #}
{% from "common.sql" import between %}
{% macro in_dates(table) -%}
{% if table.is_dated %}day BETWEEN {{ first_day }} AND {{ last_day }}{% else %}{{ between(start, stop) }}{% endif %}
{%- endmacro %}
{#- The digits and points that lead a version: 5.12.0 of v5.12.0-beta. #}
{% set bare %}CASE WHEN LOWER(app_version) LIKE 'v%' THEN SUBSTR(app_version, 2) ELSE app_version END{% endset %}
{% macro part(index) %}CAST('0' || SUBSTR(COALESCE(SPLIT_PART(digits, '.', {{ index }}), ''), 1, 17) AS BIGINT){% endmacro %}
{% macro is_from(version) -%}
CASE WHEN COALESCE(digits, '') = '' THEN {{ may_lack_a_version }}
  {%- for number in version.numbers %} WHEN {{ part(loop.index) }} <> {{ number }} THEN {{ part(loop.index) }} > {{ number }}{% endfor %} ELSE {{ version.is_included }} END
{%- endmacro %}
{% macro rule(systems, version) -%}
{% set on_system %}{% if systems %}system_name IN ({{ systems }}){% endif %}{% endset %}
{{ all_of(on_system, version and is_from(version)) or true }}
{%- endmacro %}
{% macro counted(condition) %}SUM(CASE WHEN {{ condition }} THEN 1 ELSE 0 END){% endmacro %}
{% macro running(column) %}CAST(SUM({{ column }}) OVER (ORDER BY day ROWS UNBOUNDED PRECEDING) AS BIGINT){% endmacro %}
WITH activity AS (
  SELECT
    {% if "platform" in eligible.columns %}
    CASE{% for name, patterns in spellings.items() %} WHEN {% for pattern in patterns %}LOWER(platform) LIKE {{ pattern }}{% if not loop.last %} OR {% endif %}{% endfor %} THEN {{ name }}{% endfor %} ELSE 'other' END AS system_name,
    {% endif %}
    {% if "app_version" in eligible.columns %}
    SUBSTR({{ bare }}, 1, LENGTH({{ bare }}) - LENGTH(RTRIM(CAST(REVERSE({{ bare }}) AS VARCHAR), '0123456789.'))) AS digits,
    {% endif %}
    unit,
    day
  FROM {{ eligible.name }}
  WHERE unit IS NOT NULL AND {{ in_dates(eligible) }}
),
unit_days AS (
  SELECT unit, day, MAX(CASE{% for systems, version in admitted %} WHEN {{ rule(systems, version) }} THEN 1{% endfor %} ELSE 0 END) AS is_eligible, 0 AS is_exposure
  FROM activity
  GROUP BY unit, day
  UNION ALL
  SELECT unit, MIN(day) AS day, 0 AS is_eligible, 1 AS is_exposure
  FROM {{ exposures.name }}
  WHERE unit IS NOT NULL AND UPPER(arm) NOT IN ({{ BLANKS }}) AND {{ in_dates(exposures) }}
  GROUP BY unit
),
histories AS (
  SELECT
    day,
    is_eligible,
    is_exposure,
    MIN(CASE WHEN is_eligible = 1 THEN day END) OVER (PARTITION BY unit) AS eligible_on,
    MIN(CASE WHEN is_exposure = 1 THEN day END) OVER (PARTITION BY unit) AS exposed_on
  FROM unit_days
),
daily AS (
  SELECT
    day,
    {% if not onboarding %}
    SUM(is_eligible) AS active_eligible,
    {# A unit that is eligible on other days is only on another device today. One that never is was let in by mistake. #}
    {{ counted(sql("is_exposure = 0 AND exposed_on <= day AND (is_eligible = 1 OR eligible_on IS NULL)")) }} AS active_exposed,
    {% endif %}
    {{ counted(sql("is_eligible = 1 AND day = eligible_on")) }} AS new_eligible,
    SUM(is_exposure) AS new_exposed,
    {{ counted(sql("is_exposure = 1 AND eligible_on IS NULL")) }} AS new_unmatched
  FROM histories
  GROUP BY day
)
SELECT
  day,
  {% if ramp %}CASE{% for day, share in ramp | reverse %} WHEN day >= {{ day }} THEN {{ share }}{% endfor %} ELSE {{ first_share }} END{% else %}{{ first_share }}{% endif %} AS allocation,
  CAST({% if onboarding %}new_eligible{% else %}active_eligible{% endif %} AS BIGINT) AS eligible,
  CAST({% if onboarding %}new_exposed{% else %}active_exposed{% endif %} AS BIGINT) AS exposed,
  {{ running(sql("new_eligible")) }} AS cumulative_eligible,
  {{ running(sql("new_exposed")) }} AS cumulative_exposed,
  {{ running(sql("new_unmatched")) }} AS cumulative_unmatched
FROM daily
ORDER BY day
