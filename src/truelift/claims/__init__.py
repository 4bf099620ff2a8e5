"""Find the claims in prose, and hold them against results. No language model is involved.

Each step uses only those before it:

1. `documents`: a file -> passages (headings, sentences and cells), each with what stands above and beside it.
2. `sentences`: a passage -> tagged tokens in clauses. The rules of the later steps speak of these tags.
3. `statements`: a sentence -> what it says, such as "a change of 4%, upward" or "not significant".
4. `subjects`: a statement -> the metric, arm and segment that it is about, and how sure that is.
5. `grades`: a statement and its subject -> verified, imprecise, contradicted or unverified.

`reading.read` runs steps 1 to 4, which need only the experiment's names, and `checker.check_claims` runs all five.
Beside them, `strict` holds the rules of `truelift check`, `revenue` and `recommendations` find what a review needs
besides claims, and `supplied` grades the claims that a model hands over.
"""
