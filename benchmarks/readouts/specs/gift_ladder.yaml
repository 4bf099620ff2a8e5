id: gift_ladder
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-11-23
end: 2026-12-02
as_of: 2026-12-02
planned_effect: 5%
metrics:
  revenue: {kind: mean, value: raised, aliases: [income per visitor, RPV]}
  donation_rate: {kind: proportion, value: gave, aliases: [conversion]}
  average_gift: {kind: ratio, numerator: revenue, denominator: donation_rate, aliases: [gift size]}
  monthly_signups: {kind: proportion, value: monthly, aliases: [regular giving]}
  fee_cover_rate: {kind: proportion, value: covered}
  bounce_rate: {kind: proportion, value: left, better: lower}
primary: [revenue]
guardrails: [monthly_signups]
segments: [referrer]
glossary:
  revenue: {top_line: true, moves_with: [donation_rate]}
  donation_rate: {meaning: Visitors who gave, top_line: true}
  average_gift: {measures: other, takes_from: [donation_rate]}
  monthly_signups: {horizon: long}
