{#- Which events count for a unit `u`. A source of whole days is compared by calendar day. #}

{% macro within(source, span) -%}
{% if "ts" not in source.table.columns %}TRUE{% else %}
{% if source.table.is_dated %}e.day >= u.day + {{ span.begins }}{% else %}e.ts >= u.ts + {{ span.begins }}{% endif %}
{% if span.ends is not none %} AND {% if source.table.is_dated %}e.day < u.day + {{ span.ends }}{% else %}e.ts < u.ts + {{ span.ends }}{% endif %}{% endif %}
{% endif %}
{%- endmacro %}

{#- A repeat is found among all of the source's rows, so an old event sent again does not look new. #}
{% macro rows(source) -%}
{% if source.merges_repeats %}
(
    SELECT *, CASE WHEN id IS NULL THEN 1 ELSE ROW_NUMBER() OVER (
      PARTITION BY unit, id ORDER BY {% if "ts" in source.table.columns %}ts, {% endif %}{% for name in source.values %}{{ name }}, {% endfor %}unit
    ) END AS copy
    FROM {{ source.table.name }}
  )
{%- else %}{{ source.table.name }}{% endif %}
{%- endmacro %}

{#- Fixed bounds let a warehouse skip partitions. #}
{% macro in_dates(source) -%}
{% if "ts" in source.table.columns %}e.ts >= {{ source.earliest }} AND e.ts < {{ source.cutoff }}{% else %}TRUE{% endif %}
{%- endmacro %}
