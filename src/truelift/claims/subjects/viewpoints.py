"""Which way round a change is told, and against what. The results hold each treatment against control."""

from collections.abc import Collection, Sequence

from truelift.claims.sentences.sentence import PREDICATES, Sentence
from truelift.claims.sentences.tokens import Token
from truelift.claims.statements.statement import Statement


def viewpoints(
    sentence: Sentence, statement: Statement, statements: Sequence[Statement], busy: Collection[int]
) -> tuple[bool, ...]:
    """`Control had higher retention` is reversed, and `keeping the old page` may be. `busy` clauses hold a claim."""
    first, levels = statement.first, [one.first for one in statements if one.kind == "level"]
    controls = [token for token in sentence.every("control", "status_quo") if _means_control(sentence, token)]
    leads = [arm for arm in controls if not (_is_yardstick(sentence, arm) or _labels_one_of(sentence, arm, levels))]
    if any(is_minuend(sentence, lead) for lead in leads):
        return True, False
    is_of_treatment = not all(_is_yardstick(sentence, arm) for arm in sentence.beside(first, "treatment"))
    if statement.kind in ("interval", "figure") or is_of_treatment:
        return ()
    is_subject = any(lead.has("control") and lead.clause == first.clause for lead in leads)
    if is_subject and not sentence.beside(first, "from", "to"):
        return (True,)
    asides = [lead for lead in leads if lead.clause not in busy]
    if any(lead.clause == first.clause + 1 and _is_circumstance(sentence, lead) for lead in asides):
        return (True,)
    return (False, True) if asides or any(lead.clause == first.clause for lead in leads) else ()


def has_other_yardstick(sentence: Sentence, first: Token) -> bool:
    """Such as another treatment, another segment, a target or last year."""
    opening = sentence.every("treatment", clause=0) * sentence[0].has("versus")  # `Compared with B, C rose`
    treatments = opening + sentence.beside(first, "treatment")
    rivals = {member for arm in treatments for member in ([arm.choices] if arm.has("control") else arm.members)}
    is_without_control = len(rivals) > 1 or (opening and not sentence.has("control"))
    if is_without_control and any(_is_yardstick(sentence, arm) for arm in treatments):
        return True
    segments = [segment for segment in sentence.beside(first, "segment") if segment.at > first.at]
    if any(sentence[one.at - 1].text in ("above", "below", "ahead of", "behind") for one in segments):
        return True
    thans = [than for than in sentence.beside(first, "than") if than.at > first.at]
    others = [sentence.after(than, "article", "place", "plain", "people", "is") for than in thans]
    return any(not other.has("arm", "number", "status_quo", "former") and other.text != "before" for other in others)


def is_minuend(sentence: Sentence, control: Token) -> bool:
    """As in `control - treatment`."""
    return sentence[control.at + 1].text in ("-", "–", "minus") and sentence[control.at + 2].has("treatment")


def _means_control(sentence: Sentence, token: Token) -> bool:
    """`without the banner` does, and `rose without hurting revenue` does not."""
    is_denial = token.has("not") and sentence.after(token, "article", "plain").has("metric", "change", *PREDICATES)
    return not token.has("treatment") and not (is_denial and token.clause > 0)


def _is_circumstance(sentence: Sentence, arm: Token) -> bool:
    """As in `retention is higher when the gate is at level 30`."""
    is_alone = all(_is_yardstick(sentence, other) for other in sentence.every("treatment"))
    is_led = sentence.clauses[arm.clause][0].text in ("with", "when")
    return arm.has("control") and is_led and is_alone and not sentence.beside(arm, "number")


def _is_yardstick(sentence: Sentence, arm: Token) -> bool:
    """As in `against control`, `ahead of control` and `up 4% on control`."""
    lead, near = (
        sentence.before(arm, "article", "place", "plain", "people", "of", "is"),
        sentence.before(arm, "article"),
    )
    is_on = near.text == "on" and (sentence[near.at - 1].has("number") or sentence[near.at - 1].text in ("up", "down"))
    is_compared = lead.has("versus", "from", "between", "like") or lead.text in ("behind", "ahead")
    return is_compared or is_on or near.text in ("of", "to")


def _labels_one_of(sentence: Sentence, arm: Token, figures: list[Token]) -> bool:
    """As in `10% in control` and `control: 10%`."""
    return (
        sentence.before(arm, "place", "article") in figures
        or sentence.after(arm, "is", "of", "group", "colon") in figures
    )
