id: starter_plan
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-01-05
end: 2026-02-08
as_of: 2026-03-12
planned_effect: 8%
metrics:
  activation: {kind: proportion, value: trained, aliases: [first workout rate, activation rate]}
  workouts: {kind: mean, value: workouts, aliases: [workouts per member]}
  d30_retention: {kind: proportion, value: d30, delay: 30d, window: 1d, aliases: [D30]}
  revenue: {kind: mean, value: spend, aliases: [revenue per sign-up, ARPU]}
  push_opt_out: {kind: proportion, value: muted, better: lower, aliases: [opt-outs]}
primary: [activation]
guardrails: [push_opt_out]
segments: [level]
eligible: {table: eligible.parquet, unit: user_id, time: at, platform: os, version: app_version}
classification: {type: onboarding, platform: mobile, version: 5.2.0}
glossary:
  activation: {meaning: Finished a first workout, top_line: true, moves_with: [workouts]}
  d30_retention: {top_line: true, horizon: long}
