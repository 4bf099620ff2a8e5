instructions: >-
  Take a symptom as it stands, and do not sharpen it. List four to eight causes that could give it in this pipeline,
  each with its stage and the stone that is most like it. Ask the user which they recognise. A cause stays unverified
  until they do, or until a stone shows it.
artifacts: [the summary table, the main plot, the log, the saved file, the list of top results]
templates:
  - {id: slow_and_warned, text: "It was slow at {stage}, and warned about some parameter."}
  - {id: too_good, text: "The result looked better than anyone had expected, and then it didn't hold."}
  - {id: fewer_rows, text: "There seemed to be fewer rows after {stage}. Nobody counted."}
  - {id: more_rows, text: "Somewhere around {stage} the totals got bigger than they could be."}
  - {id: sign_flip, text: "One effect pointed the wrong way after a small change to {stage}."}
  - {id: not_repeatable, text: "A colleague ran it again and {artifact} was a bit different."}
  - {id: odd_shape, text: "Something in {artifact} had two humps, or maybe a stripe."}
  - {id: round_number, text: "The same round number kept turning up in {artifact}."}
  - {id: all_significant, text: "Nearly everything came out significant."}
  - {id: nothing_left, text: "An effect that everyone knows about was gone after {stage}."}
  - {id: one_group, text: "It was fine except for one site, or it may have been one month."}
  - {id: killed, text: "It worked on the sample, and died at {stage} on the whole thing with no message."}
  - {id: too_quick, text: "One day {stage} finished much sooner than usual."}
  - {id: blanks, text: "There were some blanks in {artifact}, and the rest looked fine."}
  - {id: new_export, text: "The numbers moved after a new export, though the code was the same."}
  - {id: convergence, text: "There was a message about converging at {stage}, but it gave an answer."}
  - {id: recent_dip, text: "The last few days always look worse, and later they recover."}
  - {id: two_totals, text: "Another team's total was close to ours, but never the same."}
