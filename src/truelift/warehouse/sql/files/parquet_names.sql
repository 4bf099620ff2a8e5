SELECT name, COUNT(DISTINCT file_name) FROM parquet_schema([{{ paths }}]) GROUP BY name
