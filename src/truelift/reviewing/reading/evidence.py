"""Several sources' results under one set of names, read with the team's glossary."""

from collections.abc import Iterable, Mapping

from truelift.errors import TrueliftError, quoted
from truelift.grouping import grouped
from truelift.results import Comparison, MetricSummary, Results
from truelift.reviewing.names import name_key, term_of
from truelift.spec.review import Term


def aligned(sources: Mapping[str, Results], glossary: Mapping[str, Term]) -> dict[str, Results]:
    """Each source with the first one's names for the metrics and arms that they share, and every alias."""
    leading = next(iter(sources.values()))
    known: dict[str, list[str]] = {}  # a metric's name in the review -> all its names
    renames = [_metric_names(results, glossary, known) for results in sources.values()]
    return {
        label: _renamed(results, metrics, _arm_names(results, leading), known, glossary)
        for (label, results), metrics in zip(sources.items(), renames, strict=True)
    }


def merged(sources: Iterable[Results]) -> Results:
    """The first source, with the metrics that only the others have."""
    leading, *others = sources
    metrics, comparisons = dict(leading.metrics), list(leading.comparisons)
    for other in others:
        comparisons += [row for row in other.comparisons if row.metric not in metrics]
        metrics |= {name: metric for name, metric in other.metrics.items() if name not in metrics}
    return leading.model_copy(update={"metrics": metrics, "comparisons": comparisons})


def terms(results: Results, glossary: Mapping[str, Term]) -> dict[str, Term]:
    """The glossary under the results' names. A term that answers to no metric keeps its own."""
    by_key = {name_key(alias): name for name, metric in results.metrics.items() for alias in metric.aliases}
    by_key |= {name_key(name): name for name in results.metrics}

    def known(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(by_key.get(name_key(name), name) for name in names)

    return {
        known([name])[0]: term.model_copy(
            update={"moves_with": known(term.moves_with), "takes_from": known(term.takes_from)}
        )
        for name, term in glossary.items()
    }


def _metric_names(results: Results, glossary: Mapping[str, Term], known: dict[str, list[str]]) -> dict[str, str]:
    """Adds this source's metrics to `known`. No two of them become one."""
    earlier = {name_key(alias): name for name, aliases in known.items() for alias in aliases}
    earlier |= {name_key(name): name for name in known}
    renames: dict[str, str] = {}
    for name in sorted(results.metrics, key=lambda name: (name not in known, name_key(name) not in earlier)):
        names, _ = term_of([name, *results.metrics[name].aliases], glossary)
        twins = [name] if name in known else [earlier[key] for key in map(name_key, names) if key in earlier]
        renames[name] = next((twin for twin in twins if twin not in renames.values()), name)
        known[renames[name]] = list(dict.fromkeys([*known.get(renames[name], ()), *names]))
    return renames


def _arm_names(results: Results, leading: Results) -> dict[str, str]:
    """Arms that differ only in punctuation, such as `price -10` and `price +10`, must be spelled alike to match."""
    treatments = [arm for arm in leading.arms if arm != leading.control]
    theirs, renames = grouped(treatments, name_key), {arm: arm for arm in results.arms}
    for key, own in grouped(results.arms, name_key).items():
        if len(own) == len(theirs.get(key, ())) == 1:
            renames[own[0]] = theirs[key][0]
    if len(results.arms) == len(leading.arms) == 2:
        renames = dict.fromkeys(results.arms, treatments[0])
    return renames | {results.control: leading.control}


def _renamed(
    results: Results,
    metrics: dict[str, str],
    arms: dict[str, str],
    known: dict[str, list[str]],
    glossary: Mapping[str, Term],
) -> Results:
    def row(old: Comparison) -> Comparison:
        metric, variant = metrics[old.metric], arms.get(old.variant, old.variant)
        if (metric, variant) == (old.metric, old.variant):
            return old
        return old.model_copy(update={"metric": metric, "variant": variant})

    summaries = {
        metrics[name]: _in_team_words(metrics[name], metric, known[metrics[name]], glossary)
        for name, metric in results.metrics.items()
    }
    return results.model_copy(
        update={
            "metrics": summaries,
            "comparisons": [*map(row, results.comparisons)],
            "control": arms[results.control],
            "arms": {arms[arm]: units for arm, units in results.arms.items()},
            "decision": {arms.get(arm, arm): decision for arm, decision in results.decision.items()},
        }
    )


def _in_team_words(name: str, metric: MetricSummary, names: list[str], glossary: Mapping[str, Term]) -> MetricSummary:
    _, term = term_of(names, glossary)
    if term.better not in (None, metric.better):
        raise TrueliftError(
            f"The glossary says that {term.better} is better for {quoted(name)}, but its verdicts were reached with "
            f"{metric.better} as better. Set `better: {term.better}` on the metric, and analyze again."
        )
    role = "guardrail" if term.guardrail else metric.role
    return metric.model_copy(update={"aliases": [alias for alias in names if alias != name], "role": role})
