id: like_limit
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-08-03
end: 2026-08-11
as_of: 2026-08-14
planned_effect: 8%
metrics:
  subscription_rate: {kind: proportion, value: paid, aliases: [paid conversion, upgrades]}
  revenue: {kind: mean, value: spend, aliases: [ARPU]}
  matches: {kind: mean, value: matches, aliases: [matches per user]}
  conversations: {kind: mean, value: chats, aliases: [chats]}
  deletion_rate: {kind: proportion, value: deleted, better: lower, aliases: [account deletions]}
primary: [subscription_rate]
guardrails: [deletion_rate]
glossary:
  subscription_rate: {top_line: true}
  conversations: {meaning: Both people wrote, top_line: true, moves_with: [matches]}
