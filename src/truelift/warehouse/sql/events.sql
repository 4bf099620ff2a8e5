{#- Which events `e` count for a unit `u`. A source of whole days is compared by calendar day. #}

{% macro clock(source) %}{% if source.table.is_dated %}day{% else %}ts{% endif %}{% endmacro %}

{#- Where each window begins and ends is worked out once a unit, not once an event. DuckDB fetches each such column
    from its hash table for every event, so there one number stands for them all. #}
{% macro windows(source, units) -%}
{% if not source.edges %}{{ units }}
{%- elif dialect == "duckdb" %}(SELECT *, EPOCH_US({{ clock(source) }}) AS origin FROM {{ units }})
{%- else %}(SELECT {{ units }}.*{% for offset, name in source.edges.items() %}, {{ clock(source) }}{% if offset %} + {{ offset }}{% endif %} AS {{ name }}{% endfor %} FROM {{ units }}){% endif %}
{%- endmacro %}

{#- The event's time, compared with the edge that lies `offset` after its unit's exposure. #}
{% macro against(source, comparison, offset) -%}
{% if dialect == "duckdb" %}EPOCH_US(e.{{ clock(source) }}) - u.origin {{ sql(comparison) }} {{ (offset.total_seconds() * 1e6) | round | int }}
{%- else %}e.{{ clock(source) }} {{ sql(comparison) }} u.{{ source.edges[offset] }}{% endif %}
{%- endmacro %}

{#- `known` is a span that the event is already known to lie in. #}
{% macro within(source, span, known=none) -%}
{% if source.edges %}
{% set begun %}{% if not known or span.begins != known.begins %}{{ against(source, ">=", span.begins) }}{% endif %}{% endset %}
{% set not_ended %}{% if span.ends is not none and (not known or span.ends != known.ends) %}{{ against(source, "<", span.ends) }}{% endif %}{% endset %}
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
