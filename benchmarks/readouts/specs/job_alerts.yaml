id: job_alerts
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: weekly
start: 2026-03-09
end: 2026-03-29
as_of: 2026-03-29
allocation: 40%
planned_effect: 9%
metrics:
  apply_rate: {kind: proportion, value: applied, aliases: [application rate]}
  applications: {kind: mean, value: applications, aliases: [applications per seeker, applies]}
  job_views: {kind: mean, value: viewed, aliases: [JDP views]}
  interview_rate: {kind: proportion, value: interviewed}
  spam_complaint_rate: {kind: proportion, value: complained, better: lower, aliases: [spam complaints]}
primary: [apply_rate]
guardrails: [spam_complaint_rate]
segments: [seniority]
glossary:
  apply_rate: {meaning: Applied for at least one job, top_line: true, moves_with: [applications], horizon: short}
  interview_rate: {meaning: Was invited to an interview, top_line: true, horizon: long}
