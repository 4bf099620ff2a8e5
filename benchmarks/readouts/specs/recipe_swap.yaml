id: recipe_swap
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-07-13
end: 2026-08-13
as_of: 2026-08-13
planned_effect: 5%
metrics:
  skip_rate: {kind: proportion, value: skipped, better: lower, aliases: [skips, skipped boxes]}
  add_on_rate: {kind: proportion, value: added, aliases: [attach rate, add-ons]}
  revenue: {kind: mean, value: spend, aliases: [revenue per subscriber]}
  recipe_rating: {kind: mean, value: rating, missing: drop, aliases: [star rating]}
  cancellation_rate: {kind: proportion, value: cancelled, better: lower, aliases: [cancellations]}
primary: [skip_rate]
guardrails: [cancellation_rate]
segments: [box]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  skip_rate: {meaning: Skipped at least one weekly box, top_line: true}
  revenue: {top_line: true}
