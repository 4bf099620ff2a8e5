SELECT CAST({{ value }} AS VARCHAR) FROM {{ relation }} WHERE {{ condition }} LIMIT 1
