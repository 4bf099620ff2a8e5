id: homework_help
exposures: {table: users.parquet, unit: user_id, variant: variant, time: exposed_at}
control: control
start: 2026-09-21
end: 2026-10-11
as_of: 2026-10-27
planned_effect: 5%
metrics:
  assignment_completion: {kind: proportion, value: completed, aliases: [completion rate, completion]}
  quiz_score: {kind: mean, value: score, aliases: [unit quiz]}
  problems_solved: {kind: mean, value: solved, aliases: [problems per student]}
  d14_retention: {kind: proportion, value: d14, delay: 14d, window: 1d, aliases: [D14]}
  give_up_rate: {kind: proportion, value: gave_up, better: lower, aliases: [abandonment]}
primary: [assignment_completion]
guardrails: [give_up_rate]
segments: [school]
glossary:
  assignment_completion: {top_line: true, moves_with: [problems_solved]}
  quiz_score: {meaning: A mark out of 100, top_line: true}
