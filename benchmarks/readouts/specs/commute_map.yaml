id: commute_map
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: list
split: {list: 60, map: 40}
start: 2026-06-01
end: 2026-06-28
as_of: 2026-07-08
planned_effect: 10%
metrics:
  enquiry_rate: {kind: proportion, value: enquired, aliases: [enquiries, lead rate]}
  saved_listings: {kind: mean, value: saved, aliases: [saves]}
  lead_revenue: {kind: mean, value: fees, aliases: [revenue per searcher]}
  bounce_rate: {kind: proportion, value: bounced, better: lower, aliases: [bounces]}
  d7_retention: {kind: proportion, value: d7, delay: 7d, window: 1d, aliases: [D7]}
primary: [enquiry_rate]
guardrails: [bounce_rate]
segments: [intent]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  enquiry_rate: {meaning: Contacted an agent, top_line: true, moves_with: [lead_revenue]}
  lead_revenue: {top_line: true, measures: revenue}
