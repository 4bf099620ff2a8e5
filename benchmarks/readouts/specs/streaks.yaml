id: streaks
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-01-12
end: 2026-02-22
as_of: 2026-03-27
planned_effect: 6%
metrics:
  lessons: {kind: mean, value: lessons, pre: past_lessons, aliases: [lessons per learner]}
  d7_retention: {kind: proportion, value: d7, delay: 7d, window: 1d, aliases: [D7]}
  d30_retention: {kind: proportion, value: d30, delay: 30d, window: 1d, aliases: [D30]}
  m3_retention: {kind: proportion, value: m3, delay: 60d, window: 30d, aliases: [M3]}
  upgrade_rate: {kind: proportion, value: upgraded}
  notification_opt_out: {kind: proportion, value: muted, better: lower, aliases: [opt-outs]}
primary: [d30_retention]
guardrails: [notification_opt_out]
segments: [tenure]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  d30_retention: {top_line: true, moves_with: [d7_retention], horizon: long}
  m3_retention: {matures_after: 90}
  lessons: {top_line: true, horizon: short}
