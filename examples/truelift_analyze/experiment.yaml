# It gives the analysis no help: no order id, no rule for bots, no split and no time zone.
exposures: {table: exposures.csv, unit: user_id, variant: variant, time: exposed_at}
control: control
end: 2026-03-07
as_of: 2026-03-14
window: 7d
sources:
  orders: {table: orders.csv, unit: user_id, time: ordered_at}
metrics:
  conversion: {kind: proportion, source: orders}
  orders: {kind: mean, source: orders}
primary: [conversion]
