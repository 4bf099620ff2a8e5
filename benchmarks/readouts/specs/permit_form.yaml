id: permit_form
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-09-14
end: 2026-10-05
as_of: 2026-10-08
planned_effect: 5%
metrics:
  completion_rate: {kind: proportion, value: submitted, aliases: [completion, submitted applications]}
  time_on_form: {kind: mean, value: minutes, better: lower, aliases: [time taken]}
  satisfaction: {kind: mean, value: rating, missing: drop, aliases: [CSAT]}
  rejection_rate: {kind: proportion, value: rejected, better: lower, aliases: [rejections]}
primary: [completion_rate]
guardrails: [rejection_rate]
segments: [device]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  completion_rate: {meaning: Sent a parking permit application, top_line: true}
  satisfaction: {meaning: Rating from 1 to 5, top_line: true}
