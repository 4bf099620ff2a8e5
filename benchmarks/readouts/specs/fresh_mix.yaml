id: fresh_mix
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: holdback
split: {holdback: 30, fresh: 70}
start: 2026-07-06
end: 2026-08-02
as_of: 2026-08-18
allocation: 25%
planned_effect: 4%
metrics:
  listening_time: {kind: mean, value: minutes, pre: past_minutes, aliases: [minutes listened, LT]}
  streams: {kind: mean, value: streams, aliases: [streams per listener]}
  skips: {kind: mean, value: skips, better: lower}
  skip_rate: {kind: ratio, numerator: skips, denominator: streams, better: lower}
  saves: {kind: mean, value: saves, aliases: [library adds]}
  d14_retention: {kind: proportion, value: d14, delay: 14d, window: 1d, aliases: [D14]}
  revenue: {kind: mean, value: earned, aliases: [revenue per listener]}
  stall_rate: {kind: proportion, value: stalled, better: lower, aliases: [playback stalls]}
primary: [listening_time]
guardrails: [stall_rate]
segments: [tier]
eligible: {table: eligible.parquet, unit: user_id, time: at}
classification: {type: existing_users}
glossary:
  listening_time: {top_line: true, moves_with: [streams]}
  saves: {meaning: Tracks added to the library, top_line: true}
