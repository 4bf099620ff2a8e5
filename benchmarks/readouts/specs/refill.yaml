id: refill
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-04-13
end: 2026-05-17
as_of: 2026-06-18
planned_effect: 5%
metrics:
  on_time_refill_rate: {kind: proportion, value: refilled, aliases: [OTR, on-time refills]}
  revenue: {kind: mean, value: spend, pre: past_spend, aliases: [revenue per patient]}
  d30_retention: {kind: proportion, value: d30, delay: 30d, window: 1d, aliases: [D30]}
  pharmacy_calls: {kind: mean, value: calls, better: lower, aliases: [calls per patient]}
  sms_opt_out_rate: {kind: proportion, value: opted_out, better: lower, aliases: [STOP rate]}
primary: [on_time_refill_rate]
guardrails: [sms_opt_out_rate]
segments: [age_group]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  on_time_refill_rate: {top_line: true, horizon: short}
  revenue: {top_line: true}
  d30_retention: {horizon: long}
