id: price_hint
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-10-12
end: 2026-10-29
as_of: 2026-10-29
planned_effect: 8%
metrics:
  sell_through_rate: {kind: proportion, value: sold, aliases: [sell-through, STR]}
  fee_revenue: {kind: mean, value: fees, aliases: [fees per seller]}
  listings: {kind: mean, value: listings, aliases: [listings per seller]}
  offers_received: {kind: mean, value: offers, missing: drop, aliases: [offers]}
  dispute_rate: {kind: proportion, value: disputed, better: lower, aliases: [disputes]}
primary: [sell_through_rate]
guardrails: [dispute_rate]
segments: [category]
glossary:
  sell_through_rate: {top_line: true, moves_with: [offers_received]}
  fee_revenue: {top_line: true, measures: revenue}
