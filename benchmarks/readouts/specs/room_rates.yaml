id: room_rates
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-05-04
end: 2026-05-24
as_of: 2026-06-01
allocation: 50%
planned_effect: 10%
metrics:
  booking_rate: {kind: proportion, value: booked, aliases: [conversion, look-to-book]}
  commission: {kind: mean, value: commission, aliases: [commission per visitor]}
  checkout_abandonment: {kind: proportion, value: abandoned, better: lower, aliases: [abandonment]}
  d7_retention: {kind: proportion, value: d7, delay: 7d, window: 1d, aliases: [7-day return rate]}
  cancellation_rate: {kind: proportion, value: cancelled, better: lower, aliases: [cancellations]}
primary: [booking_rate]
guardrails: [cancellation_rate]
segments: [trip]
glossary:
  booking_rate: {top_line: true, moves_with: [commission]}
  commission: {meaning: What hotels pay us for bookings, top_line: true, measures: revenue}
