{#- Which events `e` count for a unit `u`. A source of whole days is compared by calendar day. #}

{% macro clock(source) %}{% if source.table.is_dated %}day{% else %}ts{% endif %}{% endmacro %}

{#- Where each window begins and ends is worked out once a unit, not once an event. #}
{% macro windows(source, units) -%}
{% if source.edges %}(SELECT {{ units }}.*{% for offset, name in source.edges.items() %}, {{ clock(source) }}{% if offset %} + {{ offset }}{% endif %} AS {{ name }}{% endfor %} FROM {{ units }}){% else %}{{ units }}{% endif %}
{%- endmacro %}

{#- `known` is a span that the event is already known to lie in. #}
{% macro within(source, span, known=none) -%}
{% if source.edges %}
{% set begun %}{% if not known or span.begins != known.begins %}e.{{ clock(source) }} >= u.{{ source.edges[span.begins] }}{% endif %}{% endset %}
{% set not_ended %}{% if span.ends is not none and (not known or span.ends != known.ends) %}e.{{ clock(source) }} < u.{{ source.edges[span.ends] }}{% endif %}{% endset %}
{{ all_of(begun, not_ended) }}
{%- endif %}
{%- endmacro %}

{% macro rows(source) -%}
{% if source.merges_repeats %}
(
    SELECT {{ source.table.name }}.*, CASE WHEN id IS NULL THEN 1 ELSE ROW_NUMBER() OVER (
      PARTITION BY unit, id ORDER BY {% if source.edges %}ts, {% endif %}{% for name in source.table.values %}{{ name }}, {% endfor %}unit
    ) END AS copy_number
    FROM {{ source.table.name }}
    {% if source.edges %}
    WHERE ts >= {{ source.earliest }} AND ts < {{ source.cutoff }}
    {% endif %}
  )
{%- else %}{{ source.table.name }}{% endif %}
{%- endmacro %}

{% macro is_first_copy(source) %}{% if source.merges_repeats %}e.copy_number = 1{% endif %}{% endmacro %}

{% macro joined(source, units, span=none) -%}
FROM {{ rows(source) }} AS e
  JOIN {{ windows(source, units) }} AS u ON u.unit = e.unit
  {%- if source.edges %} AND {{ within(source, span or source.span) }}
    AND e.ts >= {{ source.earliest }} AND e.ts < {{ source.cutoff }}{% endif %}
{%- endmacro %}

{#- What a quantile is taken of: NULL for a unit or an event that does not count. #}
{% macro value_for(quantile, source, plan) -%}
{% set own %}u.{{ plan.variables[quantile.variable] }}{% endset %}
{% if quantile.events %}
{% set value %}{% if quantile.empty_is_zero %}COALESCE(e.{{ quantile.events.column }}, 0){% else %}e.{{ quantile.events.column }}{% endif %}{% endset %}
{{ only_if(all_of(own ~ sql(" IS NOT NULL"), within(source, quantile.events.span, source.span)), value) }}
{%- else %}{{ own }}{% endif %}
{%- endmacro %}
