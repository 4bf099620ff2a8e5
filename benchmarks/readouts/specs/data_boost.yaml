id: data_boost
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-04-06
end: 2026-04-26
as_of: 2026-05-13
allocation: 50%
planned_effect: 15%
metrics:
  attach_rate: {kind: proportion, value: boosted, aliases: [add-on take-up, take rate]}
  arpu: {kind: mean, value: billed, aliases: [revenue per subscriber]}
  complaint_rate: {kind: proportion, value: complained, better: lower, aliases: [complaints]}
  d14_retention: {kind: proportion, value: d14, delay: 14d, window: 1d, aliases: [D14]}
primary: [attach_rate]
guardrails: [complaint_rate]
segments: [plan]
glossary:
  attach_rate: {meaning: Bought a data add-on, top_line: true, moves_with: [arpu]}
  arpu: {top_line: true, measures: revenue}
