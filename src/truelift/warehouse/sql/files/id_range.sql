SELECT MIN({{ key }}), MAX({{ key }}), COUNT({{ key }}) FROM {{ relation }}
