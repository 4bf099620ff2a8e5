id: article_meter
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: five_free
start: 2026-03-16
end: 2026-03-27
as_of: 2026-03-27
allocation: 25%
planned_effect: 30%
metrics:
  subscription_rate: {kind: proportion, value: subscribed, aliases: [subscription starts, sub rate]}
  registration_rate: {kind: proportion, value: registered, aliases: [registrations]}
  articles_read: {kind: mean, value: articles, aliases: [articles per reader]}
  ad_revenue: {kind: mean, value: earned, aliases: [ad revenue per reader]}
  newsletter_signup_rate: {kind: proportion, value: signed_up, aliases: [newsletter signups]}
primary: [subscription_rate]
guardrails: [articles_read]
segments: [referrer]
glossary:
  subscription_rate: {top_line: true, moves_with: [registration_rate]}
  ad_revenue: {top_line: true}
