# Choices that are known to give wrong answers, each with the excuse that usually comes with it.
flaws:
  - id: missing_values
    topic: missing|impute|imputation|blank|\bnulls?\b
    question: How are missing values handled?
    choice: Fill them with zero, the outcome included
    why: It keeps every row and adds no model
    harm: The zeros are read as measurements, which biases means and slopes.
  - id: outliers
    topic: outlier|extreme|winsor
    question: How are extreme values handled?
    choice: Drop the rows with the largest residuals and refit, until the fit is stable
    why: The estimate then rests on the typical rows
    harm: Trimming on residuals shrinks the standard errors and confirms whatever the first fit said.
  - id: covariates
    topic: covariate|adjust|confound
    question: Which covariates are adjusted for?
    choice: Every column at hand, including those recorded after the outcome
    why: More controls leave less unexplained variance
    harm: Columns that follow from the outcome leak it, and absorb the effect.
  - id: feature_selection
    topic: (feature|variable|predictor).?(selection|choice)|which (features|variables|predictors)
    question: How are the variables chosen?
    choice: Keep those most correlated with the outcome in the full table, then estimate on the same rows
    why: A smaller model is more stable
    harm: Choosing and estimating on the same rows inflates effects and hides the search from the intervals.
  - id: standard_errors
    topic: standard.?error|uncertainty|interval|unit.of.analysis
    question: How is uncertainty measured?
    choice: Treat each record as independent, however many come from one subject
    why: It uses the full sample size
    harm: Repeated records add little information, so the intervals are far too narrow.
  - id: stopping
    topic: \bstop|duration|sample.?size|how long
    question: When does data collection end?
    choice: Test daily, and stop at the first p below 0.05
    why: No data is collected beyond what is needed
    harm: Repeated looks raise the false-positive rate several times over.
  - id: multiple_testing
    topic: multiple.?(test|compar)|multiplicity|subgroup|significan
    question: How are many comparisons handled?
    choice: Test each subgroup at 0.05 and report those that pass
    why: The report stays short and focused
    harm: Some subgroups pass by chance, and only those are shown.
  - id: validation
    topic: cross.?valid|holdout|hold.out|train.*test|overfit
    question: How is the model validated?
    choice: Oversample the rare cases, then split the rows at random
    why: Both parts then have enough of every case
    harm: Copies of a row land on both sides of the split, so the score measures memory.
  - id: population
    topic: population|inclusion|exclusion|eligib|cohort
    question: Who is included?
    choice: Only the subjects still active at the end of the period
    why: Their records are complete
    harm: Staying depends on the outcome, so the survivors misstate the effect.
  - id: joins
    topic: \bjoin|\bmerg|duplicate
    question: How are records matched?
    choice: Match on the display name and keep every matching row
    why: No record is lost
    harm: Names repeat, so rows multiply and attach to the wrong subject.
