id: tutorial
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-04-06
end: 2026-05-10
as_of: 2026-05-20
allocation: [{from: 2026-04-06, share: 50%}, {from: 2026-04-13, share: 100%}]
planned_effect: 9%
metrics:
  tutorial_completion: {kind: proportion, value: finished, aliases: [FTUE completion]}
  d1_retention: {kind: proportion, value: d1, delay: 1d, window: 1d, aliases: [D1]}
  d7_retention: {kind: proportion, value: d7, delay: 7d, window: 1d, aliases: [D7]}
  m2_retention: {kind: proportion, value: m2, delay: 30d, window: 30d, aliases: [M2]}
  arpu: {kind: mean, value: spend, aliases: [revenue per install]}
  crash_rate: {kind: proportion, value: crashed, better: lower}
primary: [d1_retention, d7_retention]
guardrails: [crash_rate]
segments: [platform]
eligible: {table: eligible.parquet, unit: user_id, time: at, platform: os, version: app_version}
classification: {type: onboarding, platform: mobile, version: 5.2.0}
glossary:
  d7_retention: {top_line: true, moves_with: [d1_retention]}
  m2_retention: {meaning: Played in the second month, matures_after: 60, horizon: long}
  arpu: {top_line: true, measures: revenue}
