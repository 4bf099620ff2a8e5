id: edge_cache
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: origin
start: 2026-05-11
end: 2026-05-30
as_of: 2026-05-30
planned_effect: 10%
sources:
  requests: {table: requests.parquet, unit: user_id, time: at}
metrics:
  latency_p90: {kind: quantile, source: requests, value: ms, q: 0.9, better: lower}
  listing_views: {kind: mean, value: views, pre: past_views}
  booking_rate: {kind: proportion, value: booked, missing: drop}
  d7_retention: {kind: proportion, value: d7, aliases: [week-one retention]}
  error_rate: {kind: proportion, value: errored, better: lower}
primary: [latency_p90, listing_views]
guardrails: [error_rate]
segments: [region]
glossary:
  latency_p90: {top_line: true}
