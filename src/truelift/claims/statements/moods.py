"""Whether a statement is offered as this experiment's result, or is a plan, a forecast or another test's."""

from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, NAMES, Token, any_has, any_says
from truelift.claims.sentences.vocabulary import MOODS, Mood
from truelift.claims.statements.statement import Statement

_HABITS = ("usually", "typically", "often", "generally", "tends to", "is worth")
_UNREAL = ("would", "could", "will", "might", "may", "if", *_HABITS)
_CONDITIONS = ("if", "whether", "unless", "once", "until", "suppose", "assuming", "verify", "confirm", "ensure")
_BARE_VERBS = ("increase", "raise", "lift", "boost", "improve", "grow", "decrease", "reduce", "lower", "cut", "drop")
_TELLING = ("say", "report", "announce", "share", "conclude", "tell", "heard", "seen", "noticed")
_FULFILLED = ("confirmed", "held", "hit", "met", "beat", "exceeded", "smashed", "validated", "supported")
_PLAN_REACH, _LEADING = 8, 3  # in tokens
_WORDS_IN_A_SECTION_NAME = 6


def mood_of(sentence: Sentence, statement: Statement) -> Mood | None:
    is_money = any(figure.unit == "money" for figure in statement.figures)
    if sentence.text.endswith("?") or (is_money and sentence.has("forecast")):
        return "maybe"
    verbs = [token for token in sentence.beside(statement.first, *DIRECTIONS) if token.at <= statement.first.at]
    aim: Mood | None = "maybe" if any(_is_aim(sentence, verb) for verb in verbs) else None
    if not sentence.has(*MOODS):
        return aim
    return _following(sentence, statement) or _preceding(sentence, statement.first) or aim


def mood_of_label(label: Sentence) -> Mood | None:
    """Of a heading, a column or a line that leads into a list."""
    if not label.has(*MOODS, "preamble"):
        return None
    is_of_a_name = any_has(label.unbracketed, *NAMES)  # `Mobile (target: 5%)`
    cues = [one for one in (label.unbracketed if is_of_a_name else label.tokens) if _is_clear(label, one)]
    tags = {tag for cue in cues for tag in cue.tags}
    if "earlier" in tags:
        return "earlier"
    if label.has("now"):
        return None
    if "plan" in tags:
        return "plan"
    if "forecast" in tags or any_says(cues, ("if", "would", "will", "expect")):
        return "maybe"
    return "preamble" if "preamble" in tags and len(label.tokens) <= _WORDS_IN_A_SECTION_NAME else None


def _is_clear(label: Sentence, cue: Token) -> bool:
    """An everyday word sets the mood of a label that it leads or nearly fills: not of `Notes for the sales plan`."""
    is_leading = cue.at < _LEADING and label[cue.at + 1].has("place", "of", "to") and not label[0].has("word", "topic")
    if not cue.has("everyday") or is_leading:
        return True
    is_short = len(label.tokens) < _WORDS_IN_A_SECTION_NAME and not label.text.endswith("?")
    is_whole = is_short or label.text.endswith(":") or cue.has("earlier")
    return is_whole and len(label.every("word", "topic", "arm", "segment")) <= 1


def _is_aim(sentence: Sentence, verb: Token) -> bool:
    """As in `to lift conversion by 5%` and `Reduce the crash rate by 20%`."""
    if verb.text not in _BARE_VERBS or not sentence[verb.at + 1].has("article", "metric"):
        return False
    lead = sentence[verb.at - 1]
    return lead.has("to") or (lead.has("edge", "colon") and verb.text != "lower")


def _mood(token: Token) -> Mood | None:
    return next(filter(token.tags.__contains__, MOODS), None)


def _following(sentence: Sentence, statement: Statement) -> Mood | None:
    """As in `the 5% target`, `the 5% lift we hoped for` and `rose 2% last year`."""
    last = statement.tokens[-1]
    rest = [token for token in sentence.clauses[last.clause] if token.at > last.at]
    if sentence[last.at + 1].has("open") and sentence[last.at + 3].has("close"):
        rest = [sentence[last.at + 2]]
    is_reported = any_has(statement.absorbed, "past")  # `rose 4% for those who need help`
    for token in rest:
        if token.has("versus", "like", "now") or (token.has("number") and statement.figures):
            is_pair = token.has("number") and sentence.before(token).has("to", "arrow")
            if not is_pair:
                return None
        if token.has("earlier") or (token.has("plan") and not is_reported and token.at - last.at < _PLAN_REACH):
            return _mood(token)
        if token.text in _UNREAL or (token.has("forecast") and token.at == last.at + 1):
            return "maybe"
    return None


def _preceding(sentence: Sentence, first: Token) -> Mood | None:
    """A cue holds from where it stands until the sentence turns to what happened."""
    mood: Mood | None = None
    cue = first
    for token in sentence.tokens[: first.at + 1]:
        if mood and _ends(sentence, cue, token, mood):
            mood = None
        if (found := _mood(token)) and (not mood or found == "earlier"):
            mood, cue = found, token
    return mood


def _turns_to_report(sentence: Sentence, cue: Token, token: Token) -> bool:
    """As in `we can now say that` and `we hit our goal with`."""
    if cue.text in ("can", "may"):
        return token.text in _TELLING
    is_link = token.text in ("with", ":") and cue.has("plan") and cue.text not in _CONDITIONS
    return is_link and any_says(sentence.tokens[max(cue.at - 2, 0) : token.at], _FULFILLED)


def _ends(sentence: Sentence, cue: Token, token: Token, mood: Mood) -> bool:
    """Whether the mood that `cue` set is over at `token`."""
    if mood != "earlier" and _turns_to_report(sentence, cue, token):
        return True
    if token.clause == cue.clause:  # `the metric we hoped to move, conversion, rose` is a report
        is_report = token.has("past") and sentence[token.at - 1].has("metric")
        return is_report and mood != "earlier" and cue.text not in _CONDITIONS and "hypothes" not in cue.text
    is_aside = any(other.at < cue.at for other in sentence.beside(cue, "like", "versus", "number"))
    is_bracketed = sentence.clauses[cue.clause][0].has("open") and token.has("close")
    if is_aside or is_bracketed or (token.has("now") and token.text not in ("result", "results")):
        return True
    if mood == "earlier":
        if cue.has("passing") and token.has("treatment"):  # `Previously it took five steps, and with B it fell`
            return True
        return token.text in ("but", "whereas", "while", "however")
    is_turn = token.has("turn") and not (token.text in ("-", "–", "—") and token.at == cue.at + 1)
    is_report = (token.has("past") or token.text in ("was", "were", "saw", "did")) and cue.text not in _CONDITIONS
    is_label = token.has("colon") and mood == "maybe" and not cue.has("forecast") and cue.text not in ("risk", "risks")
    return is_turn or is_report or is_label
