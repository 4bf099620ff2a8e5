"""How much a mismatch proves, and which statements are worth reporting. A false flag costs as much as a miss."""

from collections.abc import Iterator
from dataclasses import replace

from truelift.claims.grades.best_match import judge
from truelift.claims.grades.evidence import Evidence
from truelift.claims.grades.grade import NO_FIGURE, Grade
from truelift.claims.grades.of_design import grade_all_clear, grade_p_of_check, grade_sample_size
from truelift.claims.grades.other_meanings import Mismatch, may_mean_something_else
from truelift.claims.reading import Reading, Said
from truelift.claims.sentences.tokens import Choices
from truelift.claims.statements.statement import ESTIMATES, OF_THE_DESIGN
from truelift.claims.subjects.subject import Hold

# Digits that must match before chance is no explanation: of the metric at hand, and of any metric.
_DIGITS_OF_THIS, _DIGITS_OF_ANY = 3, 4
_LEAST_SAMPLE = 100
_LOYALTY = ("retention", "churn")  # a claim about these needs a longer test, measured or not
_OUTCOMES = ("difference", "effect", "impact")


def reportable(reading: Reading, evidence: Evidence) -> Iterator[tuple[Said, Grade]]:
    anchors = _anchors(reading, evidence) if any(map(_is_adrift, reading.said)) else ()
    for said in reading.said:
        if anchors and _is_adrift(said) and not (said.subject.rests_on_sole and said.subject.metrics[0] in anchors):
            said = said.about(metrics=anchors, hold=Hold.DOUBTFUL)
        grade = _graded(reading, said, evidence)
        if grade.status == "unverified" and (counted := _as_count(reading, said, evidence)):
            said, grade = counted
        if _is_a_result(reading, said) and (grade.status != "unverified" or _reads_as_result(reading, said)):
            yield said, grade


def _is_adrift(said: Said) -> bool:
    """Whether its words leave its metric open, so that only its figures can tell."""
    is_unsure = said.subject.hold == Hold.DOUBTFUL and not said.subject.is_named
    return said.subject.hold == Hold.FOREIGN or is_unsure or said.subject.rests_on_sole


def _anchors(reading: Reading, evidence: Evidence) -> Choices:
    """Words that the results lack are taken for the metric whose figures they have, if too exact for chance."""
    adrift = [said for said in reading.said if _is_adrift(said) and said.statement.kind in ESTIMATES and not said.mood]
    at_hand = {metric for said in adrift for metric in said.subject.metrics}
    may_be_any = reading.sentence.has("word", "topic") or any(said.subject.rests_on_sole for said in adrift)
    least = _DIGITS_OF_ANY if may_be_any else _DIGITS_OF_THIS
    least += max((evidence.digits_of_chance(said.subject) for said in adrift), default=0)
    digits = {
        metric: _digits_that_match(metric, adrift, _DIGITS_OF_THIS if metric in at_hand else least, evidence)
        for metric in evidence.results.metrics
    }
    return tuple(sorted(filter(digits.get, digits), key=lambda metric: -digits[metric]))


def _digits_that_match(metric: str, told: list[Said], least: int, evidence: Evidence) -> int:
    """0 as soon as they cannot come to `least`."""
    digits = sum(said.statement.digits for said in told)
    for statement, subject, _ in told:
        if (
            digits >= least
            and not judge(statement, subject._replace(metrics=(metric,), hold=Hold.FIRM), evidence).is_verified
        ):
            digits -= statement.digits
    return digits if digits >= least else 0


def _as_count(reading: Reading, said: Said, evidence: Evidence) -> tuple[Said, Grade] | None:
    """`27,140 searchers` is the sample if it is the sample's size, or is given for an arm beside one that is."""
    if not (grade := _size_grade(said, evidence)):
        return None
    others = (_size_grade(other, evidence) for other in reading.said if other.statement is not said.statement)
    is_of_an_arm = said.statement.side and not (said.mood or reading.sentence.has("metric", "left_out", "scope"))
    if grade.is_verified or (is_of_an_arm and any(one and one.is_verified for one in others)):
        return said._replace(statement=replace(said.statement, kind="sample_size")), grade
    return None


def _size_grade(said: Said, evidence: Evidence) -> Grade | None:
    statement = said.statement
    if statement.kind not in ("figure", "level", "sample_size"):
        return None
    is_count = statement.figures[0].unit == "plain" and statement.figures[0].value >= _LEAST_SAMPLE
    return grade_sample_size(statement, said.subject, evidence) if is_count else None


def _graded(reading: Reading, said: Said, evidence: Evidence) -> Grade:
    statement, subject, sentence = said.statement, said.subject, reading.sentence
    if statement.kind == "health":
        return grade_all_clear(evidence.results)
    if statement.kind == "p_value" and reading.is_of_health(statement):
        is_srm = sentence.has("srm") and not subject.is_named and len(sentence.every("health")) == 1
        grade = grade_p_of_check(statement.figures[0], evidence.results, is_srm=is_srm)
        if grade.status != "unverified" or not subject.is_named:
            return grade
    if (grade := judge(statement, subject, evidence)).is_verified:
        return grade
    if sentence.has("left_out"):
        unfiltered = judge(statement, subject._replace(keeps_spammers=True), evidence)
        if unfiltered.is_verified:
            return unfiltered
    is_excused = may_mean_something_else(Mismatch(reading, statement, subject, grade, evidence))
    return grade if not is_excused and _is_sure(reading, said, evidence) else NO_FIGURE


def _is_sure(reading: Reading, said: Said, evidence: Evidence) -> bool:
    """Whether it is a claim, of this experiment and of this subject, beyond fair doubt."""
    statement, subject = said.statement, said.subject
    if statement.is_doubtful or statement.is_faint or said.mood:
        return False
    if statement.kind in OF_THE_DESIGN:  # a section on the design states these as facts
        is_cut = subject.is_elsewhere or reading.context.is_narrowed or reading.context.is_broken_down
        return not is_cut and reading.mood in (None, "preamble")
    if reading.sentence.has("left_out") and not any(dict(evidence.results.excluded).values()):
        return False  # the writer has left out units that the results keep
    if reading.mood or reading.is_of_health(statement) or subject.is_narrowed or subject.is_broken_down:
        return False
    if subject.hold <= Hold.DOUBTFUL or _leans_on_context(reading, said):
        return False
    if said.subject.rests_on_sole and statement.kind == "figure" and not statement.side:
        return reading.passage.kind == "cell" or reading.sentence.has("change")
    if subject.hold == Hold.FIRM or subject.is_sole or not statement.figures:
        return True
    anywhere = subject._replace(metrics=tuple(evidence.results.metrics))
    return not judge(statement, anywhere, evidence).is_verified


def _leans_on_context(reading: Reading, said: Said) -> bool:
    """Words in a sentence that names no metric may be about anything, unless they are few or speak of a test."""
    statement, sentence = said.statement, reading.sentence
    if statement.figures or said.subject.is_named:
        return False
    if statement.kind == "direction" or statement.finding == "not_this_way" or statement.first.has("win"):
        is_of_an_arm = said.subject.is_sole and sentence[0].has("arm") and not sentence.has("word", "topic")
        return sentence[0].text not in ("it", "this") and len(sentence.tokens) > 4 and not is_of_an_arm
    is_of_a_test = statement.first.has("significant", "flat") or statement.first.text in _OUTCOMES
    is_of_a_test |= sentence[0].has("significant")  # `Significant: no`
    return said.subject.hold < Hold.FIRM and not (said.subject.is_sole and is_of_a_test and not sentence.has("alike"))


def _is_a_result(reading: Reading, said: Said) -> bool:
    statement, subject = said.statement, said.subject
    if said.mood in ("plan", "earlier") or reading.mood == "earlier":
        return False
    if statement.figures:
        is_forecast = said.mood and statement.figures[0].unit == "money"
        return not is_forecast and (reading.mood in (None, "preamble") or statement.kind in (*OF_THE_DESIGN, "level"))
    if said.mood or reading.mood:
        return False
    is_bound = subject.is_named or (subject.hold >= Hold.LOOSE and not statement.is_faint)
    return statement.kind == "health" or is_bound or subject.hold == Hold.FOREIGN


def _reads_as_result(reading: Reading, said: Said) -> bool:
    """Of what is unverified: `Session length was flat` does, and `we increased the font size` does not."""
    statement, sentence = said.statement, reading.sentence
    if said.mood or reading.mood or statement.is_faint or statement.kind in ("health", "duration"):
        return False
    if statement.figures:
        if said.subject.hold == Hold.FOREIGN and statement.kind != "change" and statement.figures[0].is_small_count:
            return False  # `from 4 steps to 1`
        is_placed = said.subject.is_named or reading.passage.kind == "cell" or bool(statement.side)
        return statement.kind != "figure" or is_placed
    if reading.passage.kind == "heading" or any(other.statement.figures for other in reading.said):
        return False
    ends_clause = sentence.after(statement.first, "plain", "tentative").clause != statement.first.clause
    is_test = statement.first.has("significant") or (ends_clause and statement.first.has("flat", "past"))
    is_test |= statement.first.has("past") and sentence[statement.first.at + 1].text in _LOYALTY
    return is_test and (said.subject.is_named or said.subject.hold == Hold.FOREIGN)
