id: seat_map
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-06-08
end: 2026-07-05
as_of: 2026-07-14
split: {control: 70, preview: 30}
allocation: 50%
planned_effect: 10%
sources:
  renders: {table: renders.parquet, unit: user_id, time: at}
metrics:
  seat_attach_rate: {kind: proportion, value: chose, aliases: [seat attach, paid seat rate]}
  ancillary_revenue: {kind: mean, value: extras, aliases: [ancillary per visitor]}
  booking_conversion: {kind: proportion, value: booked, aliases: [look-to-book, L2B]}
  bag_attach_rate: {kind: proportion, value: bagged, aliases: [bag attach]}
  d7_retention: {kind: proportion, value: d7, delay: 7d, window: 1d, aliases: [7-day return rate]}
  render_p90: {kind: quantile, source: renders, value: ms, q: 0.9, better: lower, aliases: [render time]}
primary: [seat_attach_rate]
guardrails: [booking_conversion, render_p90]
segments: [channel]
glossary:
  seat_attach_rate: {moves_with: [ancillary_revenue], takes_from: [bag_attach_rate]}
  ancillary_revenue: {top_line: true, measures: revenue}
  booking_conversion: {top_line: true}
