{% include "units.sql" %}

SELECT CAST(MIN(unit) AS VARCHAR) FROM units WHERE conflicts_{{ column }} = 1 AND arm BETWEEN 0 AND {{ plan.arms | length - 1 }}
