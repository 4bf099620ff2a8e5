{#- A last row that opens with a word such as Total, has an arm, and would so count as a unit. Where many rows or
    earlier ones open that way, the word is data. #}
{% set is_labelled %}regexp_full_match(LOWER({{ lead }}), {{ pattern }}){% endset %}
{% if label %}
SELECT COUNT(*) = COUNT(DISTINCT ({{ lead }}, {{ arm }})) AND MIN(rowid) > 0 AND MIN(rowid) >= {{ tail }}
FROM {{ relation }}
WHERE {{ is_labelled }}
{% else %}
SELECT MIN({{ lead }}) FROM {{ relation }} WHERE rowid >= {{ tail }} AND {{ arm }} IS NOT NULL AND {{ is_labelled }}
{% endif %}
