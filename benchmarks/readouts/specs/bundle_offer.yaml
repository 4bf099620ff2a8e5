id: bundle_offer
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-09-07
end: 2026-09-26
as_of: 2026-09-26
planned_effect: 8%
metrics:
  purchase_rate: {kind: proportion, value: bought, aliases: [buyer conversion]}
  items: {kind: mean, value: items, aliases: [items per shopper]}
  gmv: {kind: mean, value: spend, aliases: [GMV per shopper]}
  item_price: {kind: ratio, numerator: gmv, denominator: items, aliases: [ASP, average selling price]}
  messages: {kind: mean, value: messages, missing: drop, better: lower, aliases: [messages to sellers]}
  return_rate: {kind: proportion, value: returned, better: lower, aliases: [returns]}
primary: [purchase_rate]
guardrails: [return_rate]
segments: [department]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  purchase_rate: {top_line: true, moves_with: [items]}
  gmv: {top_line: true, measures: revenue}
