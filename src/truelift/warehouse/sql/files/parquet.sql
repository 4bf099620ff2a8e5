read_parquet([{{ paths }}], union_by_name = true, hive_partitioning = {% if partitioned and "=" in paths[0] %}true, hive_types_autocast = false{% else %}false{% endif %})
