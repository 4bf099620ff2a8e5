id: id_check
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-11-02
end: 2026-11-10
as_of: 2026-11-10
planned_effect: 3%
metrics:
  verification_rate: {kind: proportion, value: verified, aliases: [KYC pass rate]}
  first_deposit_rate: {kind: proportion, value: deposited, aliases: [FTD]}
  time_to_verify: {kind: mean, value: seconds, better: lower}
  fraud_flag_rate: {kind: proportion, value: flagged, better: lower}
primary: [verification_rate]
guardrails: [fraud_flag_rate]
eligible: {table: eligible.parquet, unit: user_id, time: at, platform: os, version: app_version}
classification: {type: onboarding, platform: mobile, version: 5.2.0}
glossary:
  verification_rate: {top_line: true}
  first_deposit_rate: {top_line: true}
