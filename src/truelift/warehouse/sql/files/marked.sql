SELECT {% for mark in marks %}COUNT({{ mark }}){% if not loop.last %}, {% endif %}{% endfor +%}
FROM (SELECT * FROM {{ relation }} LIMIT {{ limit }}) AS first_rows
