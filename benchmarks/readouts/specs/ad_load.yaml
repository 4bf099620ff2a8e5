id: ad_load
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-07-06
end: 2026-07-15
as_of: 2026-07-15
allocation: 20%
planned_effect: 6%
metrics:
  ad_revenue: {kind: mean, value: earned, aliases: [ad revenue per user]}
  impressions: {kind: mean, value: impressions}
  ad_clicks: {kind: mean, value: ad_clicks}
  ad_ctr: {kind: ratio, numerator: ad_clicks, denominator: impressions, aliases: [CTR]}
  time_spent: {kind: mean, value: minutes, aliases: [minutes per user]}
  uninstall_rate: {kind: proportion, value: uninstalled, better: lower}
primary: [ad_revenue]
guardrails: [uninstall_rate, time_spent]
glossary:
  ad_revenue: {top_line: true, moves_with: [ad_clicks]}
  time_spent: {top_line: true}
