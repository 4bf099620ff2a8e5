id: templates
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: blank
split: {blank: 60, gallery: 40}
start: 2026-05-18
end: 2026-06-14
as_of: 2026-06-23
planned_effect: 6%
sources:
  loads: {table: loads.parquet, unit: user_id, time: at}
metrics:
  activation_rate: {kind: proportion, value: activated, aliases: [activation]}
  paid_conversion: {kind: proportion, value: upgraded, aliases: [free-to-paid, upgrade rate]}
  revenue: {kind: mean, value: spend, aliases: [revenue per signup, ARPU]}
  invites_sent: {kind: mean, value: invites, aliases: [invites]}
  time_to_first_doc: {kind: mean, value: minutes, better: lower, aliases: [TTFD]}
  d7_retention: {kind: proportion, value: d7, delay: 7d, window: 1d, aliases: [D7]}
  editor_load_p90: {kind: quantile, source: loads, value: ms, q: 0.9, better: lower, aliases: [editor load time]}
primary: [activation_rate]
guardrails: [editor_load_p90]
segments: [workspace]
eligible: {table: eligible.parquet, unit: user_id, time: at, platform: os, version: app_version}
classification: {type: onboarding, platform: mobile, version: 5.2.0}
glossary:
  activation_rate: {meaning: Edited three documents, top_line: true}
  paid_conversion: {top_line: true, moves_with: [revenue]}
