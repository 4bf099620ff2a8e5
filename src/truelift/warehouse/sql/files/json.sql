(
  SELECT {% for column in columns %}json_extract_string(json, {{ "/" + column.name.replace("~", "~0").replace("/", "~1") }}) AS {{ column.sql }}{% if not loop.last %}, {% endif %}{% endfor +%}
  FROM read_json_objects([{{ paths }}], format = 'auto', hive_partitioning = false)
)
