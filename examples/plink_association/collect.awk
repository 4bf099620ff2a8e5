# PLINK's table of associations as {"estimates": {"beta_ID": ...}, "intervals": {...}}.
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
$column["BETA"] != "NA" {
    name = sprintf("%s\"beta_%s\": ", comma, $column["ID"])
    estimates = estimates name $column["BETA"]
    intervals = intervals name "[" $column["L95"] ", " $column["U95"] "]"
    comma = ", "
}
END { print "{\"estimates\": {" estimates "}, \"intervals\": {" intervals "}}" }
