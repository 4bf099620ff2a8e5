id: checkout
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-03-02
end: 2026-03-29
as_of: 2026-03-29
allocation: 50%
planned_effect: 10%
sources:
  loads: {table: loads.parquet, unit: user_id, time: at}
metrics:
  conversion: {kind: proportion, value: bought, aliases: [CVR, conversion rate]}
  revenue: {kind: mean, value: spend, aliases: [revenue per visitor, RPV]}
  orders: {kind: mean, value: orders, aliases: [orders per visitor]}
  order_value: {kind: ratio, numerator: revenue, denominator: orders, aliases: [AOV]}
  refund_rate: {kind: proportion, value: refunded, better: lower}
  load_p95: {kind: quantile, source: loads, value: ms, q: 0.95, better: lower, aliases: [p95 page load]}
primary: [conversion]
guardrails: [refund_rate, load_p95]
segments: [device]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  conversion: {meaning: Visitors who placed an order, top_line: true, moves_with: [orders]}
  revenue: {top_line: true}
