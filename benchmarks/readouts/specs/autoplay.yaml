id: autoplay
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-02-02
end: 2026-02-17
as_of: 2026-02-17
planned_effect: 6%
metrics:
  watch_time: {kind: mean, value: watched, aliases: [minutes watched]}
  plays: {kind: mean, value: plays, aliases: [plays per viewer]}
  completion_rate: {kind: proportion, value: completed}
  searches: {kind: mean, value: searches}
  rebuffer_rate: {kind: proportion, value: stalled, better: lower}
primary: [watch_time]
guardrails: [rebuffer_rate]
segments: [surface]
glossary:
  watch_time: {top_line: true, moves_with: [completion_rate]}
  plays: {takes_from: [searches]}
