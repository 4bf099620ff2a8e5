id: digest
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: holdout
start: 2026-08-03
end: 2026-08-23
as_of: 2026-08-23
planned_effect: 10%
metrics:
  feature_adoption: {kind: proportion, value: activated, aliases: [adoption]}
  sessions: {kind: mean, value: sessions, pre: past_sessions, aliases: [sessions per user]}
  docs_shared: {kind: mean, value: shared, missing: drop}
  unsubscribe_rate: {kind: proportion, value: unsubscribed, better: lower, aliases: [unsubs]}
primary: [feature_adoption, sessions]
guardrails: [unsubscribe_rate]
segments: [plan]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  sessions: {top_line: true}
