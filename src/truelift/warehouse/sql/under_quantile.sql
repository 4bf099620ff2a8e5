{#- In each bucket, the sums of the powers of two counts of each unit or cluster: its values, and those of them that
    are at most its arm's quantile. Counts are small whole numbers, so here sums of powers lose nothing. #}
{% import "events.sql" as events %}
{% from "common.sql" import analyzed, copies, pick, place %}
{% set metric = sql("metric") %}
{% set values, limits = [], [] %}
{% for quantile, by_arm in quantiles %}
{% do values.append(events.value_for(quantile, source, plan)) %}
{% do limits.append(pick(sql("u.arm"), by_arm)) %}
{% endfor %}
{% set has_owners = source or plan.clustered %}
{% include "variables.sql" %}
{% include "buckets.sql" %},
observed AS (
  SELECT
    {% if has_owners %}
    u.{% if plan.clustered %}cluster{% else %}unit{% endif %} AS owner_id,
    {% endif %}
    {{ place(quantiles | length, metric) }},
    u.bucket,
    u.period,
    {{ pick(metric, values) }} AS y,
    {{ pick(metric, limits) }} AS threshold
  {{ events.joined(source, sql("bucketed")) if source else sql("FROM bucketed AS u") }}{{ copies(quantiles | length, metric) }}
  WHERE {{ all_of(analyzed(plan), events.is_first_copy(source) if source else none) }}
),
{% set is_under %}CASE WHEN y <= threshold THEN 1 ELSE 0 END{% endset %}
owners AS (
  SELECT
    metric,
    bucket,
    period,
    CAST({% if has_owners %}SUM({{ is_under }}){% else %}{{ is_under }}{% endif %} AS DOUBLE) AS at_most,
    CAST({% if has_owners %}COUNT(*){% else %}1{% endif %} AS DOUBLE) AS size
  FROM observed
  WHERE y IS NOT NULL
  {% if has_owners %}
  GROUP BY metric, bucket, period, owner_id
  {% endif %}
)
SELECT
  metric,
  bucket,
  period,
  {% for order in (1, 2, 3) %}
  {% for sizes in range(order + 1) %}
  SUM({% for factor in range(order) %}{{ sql("size" if factor < sizes else "at_most") }}{% if not loop.last %} * {% endif %}{% endfor %}) AS sum_{{ order }}_{{ sizes }},
  {% endfor %}
  {% endfor %}
  COUNT(*) AS n
FROM owners
GROUP BY metric, bucket, period
