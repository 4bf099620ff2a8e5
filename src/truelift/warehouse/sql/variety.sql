{#- How many values of a key, among the first rows, come with more than one value of another column. #}
SELECT COUNT(*) AS n
FROM (
  SELECT {{ key }}
  FROM (SELECT {{ [key] + others }} FROM {{ relation }} LIMIT {{ limit }}) AS first_rows
  WHERE {{ key }} <> ''
  GROUP BY {{ key }}
  HAVING {% for other in others %}MIN({{ other }}) <> MAX({{ other }}){% if not loop.last %} OR {% endif %}{% endfor +%}
) AS varied
