id: delivery_fee
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-09-07
end: 2026-09-27
as_of: 2026-09-27
allocation: 25%
planned_effect: 8%
metrics:
  order_rate: {kind: proportion, value: ordered, aliases: [conversion]}
  orders: {kind: mean, value: orders, aliases: [orders per customer]}
  revenue: {kind: mean, value: spend, aliases: [revenue per customer]}
  basket_size: {kind: ratio, numerator: revenue, denominator: orders, aliases: [average basket]}
  late_delivery_rate: {kind: proportion, value: late, better: lower, aliases: [lateness]}
primary: [order_rate]
guardrails: [late_delivery_rate]
segments: [city]
glossary:
  order_rate: {top_line: true, moves_with: [orders]}
  revenue: {top_line: true}
