id: round_ups
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-02-09
end: 2026-03-15
as_of: 2026-04-16
allocation: 50%
planned_effect: 10%
metrics:
  saver_rate: {kind: proportion, value: saved, aliases: [active savers, savings adoption]}
  net_deposits: {kind: mean, value: deposits, aliases: [deposits per customer]}
  interchange_revenue: {kind: mean, value: interchange, aliases: [interchange]}
  d30_retention: {kind: proportion, value: d30, delay: 30d, window: 1d, aliases: [D30]}
  overdraft_rate: {kind: proportion, value: overdrawn, better: lower, aliases: [overdrafts]}
  support_tickets: {kind: mean, value: tickets, better: lower, aliases: [tickets per customer]}
primary: [saver_rate]
guardrails: [overdraft_rate, support_tickets]
segments: [account]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  saver_rate: {meaning: Moved money into a savings pot, top_line: true, moves_with: [net_deposits], horizon: short}
  interchange_revenue: {meaning: Card fees earned per customer, top_line: true, measures: revenue}
  d30_retention: {horizon: long}
