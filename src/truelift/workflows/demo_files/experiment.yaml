# A simulated shop tests two new checkouts. Change a line and run: truelift analyze experiment.yaml
id: checkout
exposures: {table: exposures.csv, unit: user_id, variant: variant, time: exposed_at}
units: {table: users.csv, unit: user_id}      # attributes, for segments and the bot flag
control: control
split: {control: 1, one_page: 1, express: 1}

start: 2026-03-01
end: 2026-03-28       # the last day of enrolment
as_of: 2026-04-04     # the data is complete through this day
window: 7d            # events count for this long after a user's first exposure
lookback: 14d         # what users did before exposure reduces the noise

sources:
  orders: {table: orders.csv, unit: user_id, time: ordered_at, id: order_id}
  loads: {table: loads.parquet, unit: user_id, time: loaded_at}

metrics:
  conversion: {kind: proportion, source: orders}
  revenue: {kind: mean, source: orders, value: amount, cap: 0.999, aliases: [revenue per user]}
  orders: {kind: mean, source: orders}
  order_value: {kind: ratio, numerator: revenue, denominator: orders}
  load_p95: {kind: quantile, source: loads, value: ms, q: 0.95, better: lower, margin: 5%}

primary: [conversion, revenue]
guardrails: [load_p95]
segments: [viewport, country]
spammers: {action: exclude, column: is_bot}
