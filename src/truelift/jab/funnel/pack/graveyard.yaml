# Well-known kinds of failure, each told as a generic case. Nothing before `stone` may hint at the outcome.
entries:
  - id: starter-01
    shape: [load, clean, fit]
    data_type: tabular
    domain: health
    stage: clean
    setting: A regression of a lab value on a dose, from clinic records.
    stone: mnar_missing
    failure: The effect of the dose came out at about half of its size.
    explanation: Readings above the instrument's range were left blank, and the blank rows were dropped. Count
      the blanks, and ask why each is blank.
  - id: starter-02
    shape: [clean, features, train, evaluate]
    data_type: tabular
    domain: subscriptions
    stage: features
    setting: A churn model built from a snapshot of the customer table.
    stone: target_leakage
    failure: It scored almost perfectly in testing and was useless in service.
    explanation: One field was filled in only after a customer had left. Build features from what was known at
      the time of the prediction.
  - id: starter-03
    shape: [load, join, aggregate, report]
    data_type: tabular
    domain: retail
    stage: join
    setting: Revenue by region, from orders and a table of customers.
    stone: duplicates
    failure: Revenue was overstated, most of all for long-standing customers.
    explanation: The customer table kept a row for each change of address, so the join multiplied orders. Check
      that the key is unique and the row count is unchanged.
  - id: starter-04
    shape: [load, merge, clean, fit]
    data_type: tabular
    domain: engineering
    stage: merge
    setting: A model of load against wear, pooling records from two suppliers.
    stone: unit_mix
    failure: A strong relation all but vanished.
    explanation: One supplier reported in metric units and the other in imperial. Compare each column's distribution
      by source before pooling.
  - id: starter-05
    shape: [clean, fit]
    data_type: tabular
    domain: surveys
    stage: clean
    setting: A regression of spending on age, from a public survey.
    stone: outliers
    failure: Age seemed to have no effect.
    explanation: Refusals were coded as a large number and read as ages. Check every column's range against the
      codebook.
  - id: starter-06
    shape: [qc, normalize, test]
    data_type: expression
    domain: genomics
    stage: normalize
    setting: A comparison of gene expression between cases and controls.
    stone: batch_shift
    failure: Thousands of genes differed, and none did in a second study.
    explanation: Cases and controls were processed on different days. Spread the groups over the batches, and
      colour the leading components by batch.
  - id: starter-07
    shape: [qc, pca, association]
    data_type: genotype
    domain: genetics
    stage: pca
    setting: An association study that adjusts for ancestry with principal components.
    stone: correlated_block
    failure: A true signal was adjusted away, while ancestry stayed uncorrected.
    explanation: A long block of correlated markers took over the leading components. Prune correlated markers,
      and leave out such regions, before the components are computed.
  - id: starter-08
    shape: [qc, association]
    data_type: genotype
    domain: genetics
    stage: association
    setting: A case-control study that recruited in several cities.
    stone: batch_shift
    failure: Markers all over the genome seemed tied to the disease.
    explanation: Ancestry differed between cases and controls. Check the inflation of the test statistics, and
      adjust for ancestry.
  - id: starter-09
    shape: [load, clean, aggregate]
    data_type: tabular
    domain: finance
    stage: load
    setting: Monthly totals from files that several offices export.
    stone: type_corruption
    failure: Totals were too low, and the largest accounts were missing.
    explanation: Amounts with a thousands separator failed to parse and became blanks. Count the values that
      each conversion loses.
  - id: starter-10
    shape: [load, merge, test]
    data_type: expression
    domain: genomics
    stage: merge
    setting: A gene list that was passed around as a spreadsheet, then matched to annotations.
    stone: type_corruption
    failure: A few genes were absent from every result.
    explanation: The spreadsheet had turned their names into dates. Read identifiers as text, and list the keys
      that fail to match.
  - id: starter-11
    shape: [prepare, model]
    data_type: tabular
    domain: marketing
    stage: model
    setting: A regression of sales on the spending in each channel.
    stone: correlated_block
    failure: One channel got a large positive effect and its neighbour a negative one; a month later they swapped.
    explanation: The budgets moved together, so the data could not tell them apart. Look at the variance inflation,
      and report such channels jointly.
  - id: starter-12
    shape: [prepare, model]
    data_type: tabular
    domain: nutrition
    stage: model
    setting: A regression of blood pressure on diet, from a questionnaire.
    stone: measurement_error
    failure: Diet seemed to matter far less than it does in trials.
    explanation: Noise in a predictor pulls its slope towards zero. Only a repeated or better measurement shows
      by how much.
  - id: starter-13
    shape: [clean, aggregate, test]
    data_type: events
    domain: experiments
    stage: test
    setting: An A/B test of revenue for each user.
    stone: heavy_tails
    failure: A clear win turned into a loss in the following week.
    explanation: A handful of very large buyers had fallen into one arm. Cap the metric at a level that is fixed
      for all arms, and look at the result without the largest few.
  - id: starter-14
    shape: [assign, join, aggregate, test]
    data_type: events
    domain: experiments
    stage: assign
    setting: An A/B test of a heavier landing page.
    stone: mnar_missing
    failure: Conversion rose in the test, and fell after the launch.
    explanation: Impatient visitors left before the new page logged their exposure, so only that arm lost them.
      Test the arms' sizes against the planned split.
  - id: starter-15
    shape: [load, aggregate, test]
    data_type: events
    domain: experiments
    stage: test
    setting: An A/B test of click-through, randomised by user and computed from page views.
    stone: duplicates
    failure: Tests of two identical pages were often significant.
    explanation: Each view was counted as independent, though views cluster by user. Compute the variance at
      the level that was randomised.
  - id: starter-16
    shape: [assign, aggregate, test]
    data_type: events
    domain: experiments
    stage: aggregate
    setting: An A/B test that began on a small share of traffic and was widened later.
    stone: batch_shift
    failure: The treatment won on each day and lost overall.
    explanation: The arms had different mixes of good and bad days. Compare within each period of constant split.
  - id: starter-17
    shape: [encode, train, predict]
    data_type: tabular
    domain: lending
    stage: encode
    setting: A scoring model that runs each night on new applications.
    stone: rare_category
    failure: Scores drifted for everyone on some nights, with no error.
    explanation: A new label shifted the integer codes of all the others. Store the encoding with the model,
      and stop on a label that it has not seen.
  - id: starter-18
    shape: [clean, split, train, evaluate]
    data_type: images
    domain: health
    stage: split
    setting: A classifier of scans from one hospital.
    stone: duplicates
    failure: Its accuracy dropped sharply on new patients.
    explanation: Scans of one patient lay on both sides of the split. Split by patient.
  - id: starter-19
    shape: [impute, select, train, evaluate]
    data_type: tabular
    domain: biomarkers
    stage: select
    setting: A cross-validated classifier with many more features than samples.
    stone: target_leakage
    failure: It was just as accurate after the labels were shuffled.
    explanation: Features were chosen on all rows before the folds were made. Put every step that sees the outcome
      inside the fold.
  - id: starter-20
    shape: [load, join, aggregate, forecast]
    data_type: time_series
    domain: operations
    stage: join
    setting: An hourly forecast of demand from sales and weather.
    stone: measurement_error
    failure: The weather seemed to act hours before it happened.
    explanation: One source was in local time and the other in UTC. Convert on loading, and check where the daily
      peak falls.
  - id: starter-21
    shape: [load, filter, fit, report]
    data_type: tabular
    domain: finance
    stage: filter
    setting: The past returns of a strategy, computed on the funds in today's listing.
    stone: mnar_missing
    failure: It beat the market on paper, and never in practice.
    explanation: Funds that had closed were not in the listing. Start from the members at the beginning of the
      period.
  - id: starter-22
    shape: [extract, aggregate, report]
    data_type: events
    domain: public health
    stage: extract
    setting: Daily counts gathered from the files that laboratories send.
    stone: mnar_missing
    failure: Counts levelled off while the true number kept rising.
    explanation: An old file format cut each file at its row limit without an error. Compare the rows received
      with the rows sent, and distrust a count that repeats.
  - id: starter-23
    shape: [clean, fit, report]
    data_type: tabular
    domain: education
    stage: fit
    setting: The change in test scores of the pupils who were picked for extra help because they scored lowest.
    stone: measurement_error
    failure: A programme that did nothing showed a large gain.
    explanation: Low scores are partly bad luck, which does not repeat. Compare with pupils who were picked in
      the same way and not helped.
  - id: starter-24
    shape: [load, aggregate, test, report]
    data_type: events
    domain: subscriptions
    stage: aggregate
    setting: Refund rates by week of sign-up, to judge a recent change.
    stone: mnar_missing
    failure: The change seemed to cut refunds, and the gain faded month by month.
    explanation: Recent customers had not yet had time to ask. Give everyone the same window, and leave out those
      whose window is still open.
