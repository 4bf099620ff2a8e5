id: courier_signup
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-09-14
end: 2026-10-07
as_of: 2026-10-23
planned_effect: 4%
metrics:
  document_upload_rate: {kind: proportion, value: uploaded, aliases: [doc upload]}
  first_trip_rate: {kind: proportion, value: drove, aliases: [activation]}
  time_to_approval: {kind: mean, value: hours, better: lower, aliases: [TTA]}
  d14_retention: {kind: proportion, value: d14, delay: 14d, window: 1d, aliases: [D14]}
  rejection_rate: {kind: proportion, value: rejected, better: lower}
primary: [document_upload_rate]
guardrails: [rejection_rate]
eligible: {table: eligible.parquet, unit: user_id, time: at, platform: os, version: app_version}
classification: {type: onboarding, platform: mobile, version: 5.2.0}
glossary:
  document_upload_rate: {top_line: true}
  first_trip_rate: {top_line: true}
