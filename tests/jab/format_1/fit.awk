NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
$column["y"] != "" { x = $column["x1"]; y = $column["y"]; n++; sx += x; sy += y; sxx += x * x; sxy += x * y }
END { printf "{\"estimates\": {\"beta_x1\": %.12g}}\n", (n * sxy - sx * sy) / (n * sxx - sx * sx) }
