id: ranker
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: baseline
start: 2026-05-04
end: 2026-05-17
as_of: 2026-05-17
planned_effect: 5%
sources:
  queries: {table: queries.parquet, unit: user_id, time: at}
metrics:
  search_success: {kind: proportion, value: succeeded, aliases: [success rate]}
  searches: {kind: mean, value: searches, pre: past_searches, aliases: [searches per user]}
  clicks: {kind: mean, value: clicks}
  ctr: {kind: ratio, numerator: clicks, denominator: searches, aliases: [click-through rate]}
  zero_result_rate: {kind: proportion, value: saw_nothing, better: lower, aliases: [ZRR]}
  latency_p95: {kind: quantile, source: queries, value: ms, q: 0.95, better: lower}
primary: [search_success]
guardrails: [latency_p95]
glossary:
  search_success: {top_line: true, moves_with: [ctr]}
  ctr: {top_line: true}
