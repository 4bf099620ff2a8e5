id: paywall
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-06-01
end: 2026-06-21
as_of: 2026-07-10
planned_effect: 5%
metrics:
  trial_start_rate: {kind: proportion, value: tried, aliases: [trial starts]}
  paid_conversion: {kind: proportion, value: paid}
  revenue_per_user: {kind: mean, value: spend, aliases: [ARPU]}
  d14_retention: {kind: proportion, value: d14}
  cancellation_rate: {kind: proportion, value: cancelled, better: lower, aliases: [churn]}
primary: [paid_conversion]
guardrails: [cancellation_rate]
segments: [country]
glossary:
  paid_conversion: {top_line: true}
