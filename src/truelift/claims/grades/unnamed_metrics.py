"""Statements whose metric is paraphrased or left unsaid, tied down by shared words and by neighbours that verify."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from truelift.claims.grades.best_match import judge
from truelift.claims.grades.evidence import Evidence
from truelift.claims.grades.true_figures import is_a_time
from truelift.claims.reading import Reading, Said
from truelift.claims.sentences.names import declaration
from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import any_has
from truelift.claims.sentences.words import spelled, stem
from truelift.claims.statements.statement import ESTIMATES, VALUES, Statement
from truelift.claims.subjects.subject import Hold
from truelift.results import Results

_OF_A_TEST = ("p_value", "interval", "chance_to_win", "significance")
_ROOT = 7  # letters, so that `complained` meets `complaint`
_DIGITS_OF_A_WITNESS = 2
_DIGITS_OF_A_STRANGER = 3  # where nothing else says that the metric is meant


class _Witness(NamedTuple):
    """A figure that verified, and so shows which metric its words are about."""

    reading: Reading
    statement: Statement
    metric: str


def with_metrics_found(readings: Iterable[Reading], evidence: Evidence) -> Iterator[Reading]:
    roots = _roots(evidence.results)
    earlier: Reading | None = None  # the last with a figure, while nothing else has been spoken of
    for reading in readings:
        if earlier and (earlier.passage.run != reading.passage.run or reading.passage.kind == "cell"):
            earlier = None
        if any(map(_is_loose, reading.said)):
            reading = replace(reading, said=[_by_words(reading.sentence, said, roots) for said in reading.said])
            witnesses = [one for near in (earlier, reading) if near for one in _witnesses(near, evidence)]
            reading = _with_witnesses(reading, witnesses)
        if reading.sentence.has("metric", "word") or any(said.statement.kind in ESTIMATES for said in reading.said):
            earlier = reading
        yield reading


def _is_loose(said: Said) -> bool:
    return said.subject.hold < Hold.FIRM and not said.mood and _can_be_tied(said.statement)


def _can_be_tied(statement: Statement) -> bool:
    is_of_an_arm = statement.kind in VALUES and (statement.side or "paired" in statement.cues)
    return bool(is_of_an_arm) or statement.kind in ("change", *_OF_A_TEST)


def _root(word: str) -> str:
    return stem(word)[:_ROOT]


def _roots(results: Results) -> dict[str, str]:
    """The words of a metric's names and of its column that no other metric has."""
    owners: dict[str, set[str]] = defaultdict(set)
    for name, metric in results.metrics.items():
        column = str(declaration(name, results).get("value") or "")
        for spelling in (name, *metric.aliases, column * column.isidentifier()):
            words = spelled(spelling)
            for word in words[: words.index("per")] if "per" in words else words:
                owners[_root(word)].add(name)
        for word in ("faster", "quicker", "slower") if metric.better == "lower" and is_a_time(name, metric) else ():
            owners[_root(word)].add(name)
    return {root: min(names) for root, names in owners.items() if len(names) == 1}


def _by_words(sentence: Sentence, said: Said, roots: dict[str, str]) -> Said:
    """`The wait fell 30%` is of `wait_time`, and `the wait for a refund` only may be."""
    subject, first = said.subject, said.statement.first
    is_timed = any(figure.time_unit in ("ms", "s") for figure in said.statement.figures)
    speeds = [
        word for word in sentence.beside(first, "speed") if is_timed and _root(word.text) in roots
    ]  # `9 ms slower`
    is_open = subject.hold <= Hold.DOUBTFUL or (subject.rests_on_sole and speeds)
    if not is_open or sentence.beside(first, "metric"):
        return said
    words = sentence.beside(first, "word") + speeds
    metrics = {roots.get(_root(word.text)) for word in words}
    if len(metrics - {None}) != 1:
        return said
    is_sure = None not in metrics and _can_be_tied(said.statement)
    hold = Hold.LOOSE if is_sure else Hold.DOUBTFUL
    return said.about(metrics=tuple(metrics - {None}), hold=hold, is_sole=False)


def _witnesses(reading: Reading, evidence: Evidence) -> Iterator[_Witness]:
    for statement, subject, mood in () if reading.mood else reading.said:
        is_strange = subject.hold == Hold.FOREIGN
        least = _DIGITS_OF_A_STRANGER + evidence.digits_of_chance(subject) if is_strange else _DIGITS_OF_A_WITNESS
        if statement.kind in ESTIMATES and statement.digits >= least and not mood:
            anywhere = subject._replace(metrics=tuple(evidence.results.metrics), hold=Hold.FIRM)
            grade = judge(statement, anywhere if is_strange else subject, evidence)
            if grade.row and grade.is_verified:
                yield _Witness(reading, statement, grade.row.metric)


def _with_witnesses(reading: Reading, witnesses: list[_Witness]) -> Reading:
    """A figure that ties down its neighbour is tied down with it."""
    told = [_by_neighbours(reading, said, witnesses) for said in reading.said]
    if told == reading.said:
        return reading
    metrics = {one.statement: one.metric for one in witnesses}
    for at, said in enumerate(told):
        if said.subject.hold == Hold.FOREIGN and said.statement in metrics:
            told[at] = said.about(metrics=(metrics[said.statement],), hold=Hold.DOUBTFUL, is_named=True)
    return replace(reading, said=told)


def _by_neighbours(reading: Reading, said: Said, witnesses: list[_Witness]) -> Said:
    if not _is_loose(said):
        return said
    near = [one for one in witnesses if one.statement is not said.statement and _goes_with(reading, said, one)]
    metrics = {one.metric for one in near}
    if len(metrics) != 1:
        return said
    hold = Hold.FIRM if said.statement.kind in _OF_A_TEST else Hold.LOOSE
    return said.about(metrics=tuple(metrics), hold=hold, is_sole=False)


def _goes_with(reading: Reading, said: Said, witness: _Witness) -> bool:
    """Whether nothing else that could be measured is named between the two, or beside the later one."""
    sentence, first, other = reading.sentence, said.statement.first, witness.statement.first
    if witness.reading is reading:
        start, end = sorted((first, other), key=lambda token: token.at)
        passed = [token for token in sentence.tokens[start.at :] if token.clause <= end.clause]
    else:
        is_carried = witness.reading.passage.block == reading.passage.block or witness.metric in said.subject.metrics
        if not is_carried or sentence.has("metric"):
            return False
        passed = [token for token in witness.reading.sentence.tokens[other.at :] if token.clause > other.clause]
        passed += [token for token in sentence.tokens if token.clause <= first.clause]
    return not any_has(passed, "metric", "word", "topic", "rest", "setting", "error")
