id: logs
exposures: {table: exposures.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-03-01
end: 2026-03-28
as_of: 2026-04-04
window: 7d
sources:
  events: {table: events.parquet, unit: user_id, time: loaded_at}
metrics:
  active: {kind: proportion, source: events}
  loads: {kind: mean, source: events}
  waiting: {kind: mean, source: events, value: ms}
  load_time: {kind: ratio, numerator: waiting, denominator: loads}
