id: help_bot
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-08-10
end: 2026-08-20
as_of: 2026-08-20
allocation: 30%
planned_effect: 15%
metrics:
  deflection_rate: {kind: proportion, value: deflected, aliases: [deflection, containment]}
  resolution_rate: {kind: proportion, value: resolved, aliases: [FCR, first contact resolution]}
  wait_time: {kind: mean, value: wait, better: lower}
  csat: {kind: mean, value: rating, aliases: [customer satisfaction]}
  cost_per_contact: {kind: mean, value: cost, better: lower}
  reopen_rate: {kind: proportion, value: reopened, better: lower, aliases: [reopens]}
primary: [deflection_rate]
guardrails: [csat, reopen_rate]
segments: [topic]
glossary:
  deflection_rate: {meaning: Left without reaching an agent, top_line: true, moves_with: [resolution_rate]}
  csat: {meaning: A rating from 1 to 5, top_line: true}
