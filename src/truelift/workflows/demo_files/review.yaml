# What the team adds for a review. Run: truelift review write-up.md --experiment review.yaml
extends: experiment.yaml
planned_effect: 10%
allocation: 100%
eligible: {table: arrivals.csv, unit: user_id, time: arrived_at}    # who should have been exposed
classification: {type: onboarding}                                  # the flag is checked on arrival

glossary:
  conversion: {meaning: Ordered within 7 days., top_line: true, moves_with: [revenue]}
  revenue: {top_line: true}
  orders: {top_line: true, aliases: [orders per user]}
  order_value: {aliases: [average order value, AOV]}
  load_p95: {aliases: [page load time, load time]}
