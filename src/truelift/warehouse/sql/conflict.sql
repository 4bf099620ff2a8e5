{% from "common.sql" import analyzed %}
{% include "units.sql" %}

SELECT MIN(CAST(unit AS VARCHAR)) AS example FROM units WHERE conflicts_{{ column }} = 1 AND {{ analyzed(plan) }}
