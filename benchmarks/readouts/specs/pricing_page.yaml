id: pricing_page
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: monthly_first
split: {monthly_first: 80, annual_first: 20}
start: 2026-10-05
end: 2026-11-01
as_of: 2026-11-01
planned_effect: 25%
sources:
  loads: {table: loads.parquet, unit: user_id, time: at}
metrics:
  revenue_per_visitor: {kind: mean, value: spend, aliases: [RPV]}
  subscription_rate: {kind: proportion, value: subscribed, aliases: [conversion]}
  annual_plan_rate: {kind: proportion, value: annual, aliases: [annual uptake]}
  support_contact_rate: {kind: proportion, value: contacted, better: lower}
  bounce_rate: {kind: proportion, value: bounced, better: lower}
  median_load_time: {kind: quantile, source: loads, value: ms, q: 0.5, better: lower}
primary: [revenue_per_visitor]
guardrails: [support_contact_rate, median_load_time]
glossary:
  revenue_per_visitor: {top_line: true}
  subscription_rate: {top_line: true}
