"""Ways for a statement to differ from the results and still be true. Under any of them it is left unverified."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from truelift.claims.grades.best_match import judge
from truelift.claims.grades.evidence import Evidence
from truelift.claims.grades.grade import Grade
from truelift.claims.grades.other_analyses import has_other_measure, has_other_method, is_a_window
from truelift.claims.quantities import SECONDS
from truelift.claims.reading import Reading
from truelift.claims.sentences.tokens import DIRECTIONS, any_has, any_says
from truelift.claims.statements.statement import MEASURES, OF_THE_DESIGN, VALUES, Statement
from truelift.claims.subjects.subject import Subject
from truelift.results import Results

_DRIFT = 1.25  # a baseline so near control's value may be from before the test
_AVERAGES = ("median", "mean", "average")
_PARTS_OF_A_RUN = ("week", "phase", "wave", "stage", "ramp", "holdout")
_LEVEL = re.compile(r"(?i)\b(\d\d?(?:\.\d)?) ?% ?(?:CI|CrI|conf|cred|interval|level|significance)")
_DISOWNED = re.compile(
    r"(?i)^(?:myth\b|had\b.*\bwould\b)|\b(?:mistakenly|wrongly|erroneously|incorrectly"
    r"|(?:that|this|which)(?: figure| number)? (?:is|was) (?:wrong|incorrect|false)"
    r"|(?:nobody|no one|not|n't) (?:should )?(?:quote|claim|cite)|(?:data|results) (?:does|do)(?: not|n't) support)\b"
)
_OTHER_ARMS = re.compile(
    r"(?i)\b(?:(?:pool\w+|combin\w+|averag\w+ (?:over|across)|between|across) (?:the |all |both )?"
    r"(?:two |three |four )?(?:treatments|variants)|across (?:all (?:\w+ )?arms|the whole (?:test|experiment))"
    r"|(?:two|three|both) (?:\w+ ){1,2}(?:together|combined)|the other (?:arm|variant|treatment)|its rival)\b"
)
_TOGETHER = re.compile(r"(?i)\b(?:together|combined|between them)\b")


class Mismatch(NamedTuple):
    reading: Reading
    statement: Statement
    subject: Subject
    grade: Grade
    evidence: Evidence

    @property
    def results(self) -> Results:
        return self.evidence.results


def may_mean_something_else(case: Mismatch) -> bool:
    return any(rule(case) for rule in _RULES)


def _is_disowned(case: Mismatch) -> bool:
    """As in `do not quote the 19% lift` and `had it fallen, we would have stopped`."""
    return bool(_DISOWNED.search(case.reading.passage.text))


def _is_another_measure(case: Mismatch) -> bool:
    return case.statement.kind in MEASURES and has_other_measure(case.reading.passage.text)


def _is_by_another_method(case: Mismatch) -> bool:
    statement, sentence = case.statement, case.reading.sentence
    if statement.kind in OF_THE_DESIGN:
        return statement.kind == "duration" and is_a_window(sentence, statement.first)
    return has_other_method(sentence, case.subject, case.results)


def _is_of_an_offer(case: Mismatch) -> bool:
    """As in `(spend $25, pay nothing)` and `if you spend $25`."""
    sentence, at = case.reading.sentence, case.statement.first.at
    is_asked = sentence[at - 2].has("open") or sentence[at - 2].text in ("you", "who", "must", "to")
    return sentence[at - 1].text == "spend" and is_asked and not case.statement.side


def _is_of_other_arms(case: Mismatch) -> bool:
    """As in `pooling both variants, it rose 4%`."""
    has_choice = len(case.results.arms) > 2 and case.statement.kind in MEASURES
    return has_choice and bool(_OTHER_ARMS.search(case.reading.passage.text))


def _is_of_several_segments(case: Mismatch) -> bool:
    """As in `desktop and tablet together`."""
    return len(set(case.subject.segments) - {None}) > 1 and bool(_TOGETHER.search(case.reading.passage.text))


def _is_of_two_metrics(case: Mismatch) -> bool:
    """As in `it lifted revenue more than conversion (14% vs 10%)`, which gives no arm's value."""
    sentence = case.reading.sentence
    is_compared = any(sentence[metric.at - 1].has("than") for metric in sentence.every("metric"))
    return is_compared and "paired" in case.statement.cues


def _is_of_performance(case: Mismatch) -> bool:
    """`Load time performance dropped` when the time rose."""
    sentence, row = case.reading.sentence, case.grade.row
    is_said = any(
        sentence[metric.at + 1].text == "performance" for metric in sentence.beside(case.statement.first, "metric")
    )
    return is_said and row is not None and case.results.metrics[row.metric].better == "lower"


def _is_of_an_earlier_look(case: Mismatch) -> bool:
    """As in `after two weeks it was up 13%`, where the test ran for four."""
    sentence, dates = case.reading.sentence, case.results.dates
    time = sentence[1].quantity if sentence[0].text == "after" else None
    if not (time and time.is_period and dates.first_exposure and dates.last_exposure):
        return False
    days = (time.value + time.precision) * SECONDS[time.time_unit or "day"] / SECONDS["day"]
    return days <= (dates.last_exposure - dates.first_exposure).days + 1


def _is_of_a_later_day(case: Mismatch) -> bool:
    """As in `40% came back the next day, and 19% after a week`, where another metric has that value."""
    statement, anywhere = case.statement, case.subject._replace(metrics=tuple(case.results.metrics))
    is_later = statement.kind in VALUES and case.reading.sentence[statement.first.at + 1].text == "after"
    return is_later and judge(statement, anywhere, case.evidence).is_verified


def _is_a_value_against_another(case: Mismatch) -> bool:
    """As in `no increase: 2.3% against 2.2%`, which reads as a change but gives the treatment's value."""
    statement, sentence = case.statement, case.reading.sentence
    link = sentence.after(statement.first, *DIRECTIONS)
    is_compared = statement.kind == "change" and link.has("versus") and any_has(sentence.tokens[link.at :], "number")
    as_value = replace(statement, kind="level", side="treatment")
    return is_compared and judge(as_value, case.subject, case.evidence).is_verified


def _is_of_a_threshold(case: Mismatch) -> bool:
    """As in `a 77% chance that it rose by at least 10%`."""
    first = case.statement.first
    others = [token for token in case.reading.sentence.beside(first, "number") if token is not first]
    is_bounded = any(token.quantity and token.quantity.is_bound and token.quantity.value for token in others)
    return case.statement.kind == "chance_to_win" and is_bounded


def _is_of_a_phase(case: Mismatch) -> bool:
    """As in `the ramp lasted 7 days`."""
    sentence = case.reading.sentence
    leads = [sentence[verb.at - back] for verb in sentence.beside(case.statement.first, "ran") for back in (1, 2)]
    is_of_the_test = any_says(leads, ("test", "experiment", "it", "we"))
    return case.statement.kind == "duration" and any_says(leads, _PARTS_OF_A_RUN) and not is_of_the_test


def _is_a_median(case: Mismatch) -> bool:
    clause = case.statement.first.clause
    averages = [t.text for t in case.reading.sentence.tokens if t.clause <= clause and t.text in _AVERAGES]
    is_mean = all(case.results.metrics[str(name)].kind != "quantile" for name in case.subject.metrics)
    return bool(case.statement.figures) and averages[-1:] == ["median"] and is_mean


def _is_an_earlier_baseline(case: Mismatch) -> bool:
    return "baseline" in case.statement.cues and case.grade.distance < math.log(_DRIFT)


def _is_the_split(case: Mismatch) -> bool:
    """As in `control: 50%`, with no metric named."""
    statement, sizes = case.statement, case.results.arms.values()
    if statement.kind not in VALUES or case.subject.is_named or not statement.side:
        return False
    written, shares = statement.figures[0], [100 * size / sum(sizes) for size in sizes if size]
    return written.unit == "percent" and any(abs(written.value - share) < 1 for share in shares)


def _is_far_from_a_guessed_metric(case: Mismatch) -> bool:
    is_guessed = case.subject.rests_on_sole and not case.subject.is_named
    return is_guessed and case.statement.kind in VALUES and case.grade.distance > math.log(2)


def _has_other_level(case: Mismatch) -> bool:
    """A 90% interval, say, cannot be held against one of 95%."""
    if case.statement.kind not in ("interval", "interval_end", "spread", "significance"):
        return False
    alpha, passage = 100 * case.results.alpha, case.reading.passage
    levels = [float(level) for level in _LEVEL.findall(f"{passage.text} | {passage.column}")]
    others = [level for level in levels if min(abs(level - alpha), abs(100 - level - alpha)) > 0.01]
    # What is significant at 99% is so at 95% too.
    return any(case.statement.finding != "significant" or alpha < min(level, 100 - level) for level in others)


_RULES = (
    _is_disowned,
    _is_another_measure,
    _is_by_another_method,
    _is_of_an_offer,
    _is_of_other_arms,
    _is_of_several_segments,
    _is_of_two_metrics,
    _is_of_performance,
    _is_of_an_earlier_look,
    _is_of_a_later_day,
    _is_a_value_against_another,
    _is_of_a_threshold,
    _is_of_a_phase,
    _is_a_median,
    _is_an_earlier_baseline,
    _is_the_split,
    _is_far_from_a_guessed_metric,
    _has_other_level,
)
