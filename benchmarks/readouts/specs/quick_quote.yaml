id: quick_quote
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-02-02
end: 2026-03-08
as_of: 2026-04-10
planned_effect: 12%
metrics:
  bind_rate: {kind: proportion, value: bound, aliases: [policy conversion, binds]}
  quote_completion: {kind: proportion, value: quoted, aliases: [completed quotes]}
  commission: {kind: mean, value: earned, aliases: [commission per applicant, revenue]}
  call_rate: {kind: proportion, value: called, better: lower, aliases: [support calls]}
  d30_retention: {kind: proportion, value: d30, delay: 30d, window: 1d, aliases: [D30]}
primary: [bind_rate]
guardrails: [call_rate]
segments: [product]
eligible: {table: eligible.parquet, unit: user_id, time: at, platform: os, version: app_version}
classification: {type: onboarding, platform: mobile, version: 5.2.0}
glossary:
  bind_rate: {meaning: Bought a policy, top_line: true, moves_with: [quote_completion], horizon: short}
  commission: {top_line: true, measures: revenue}
  d30_retention: {horizon: long}
