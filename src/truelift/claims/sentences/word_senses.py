"""Words whose neighbours change what they mean: a part of the population, another metric, an earlier test."""

from itertools import pairwise, takewhile

from truelift.claims.sentences.sentence import ENDS_CLAUSE, PREDICATES, Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, Token, any_has, any_says, choices_of, names_people
from truelift.claims.sentences.words import spelled, stem

_PERIODS = spelled("day days week weeks wk w month phase wave")
_OCCASIONS = spelled(
    "test tests experiment experiments attempt attempts iteration study studies work launch run round trial draft time "
    "analysis year quarter month spring summer autumn fall winter"
)
_TESTING = spelled("test experiment tested ran trial")
_STARTING_OR_ENDING = spelled("started launched began stopped ended closed finished")
_COUNTING = spelled("covered included involved had reached with across")
_EVENTS = spelled(
    "sessions events rows records orders views impressions emails messages requests visits searches times"
)
_MANY = 500
_SHARES = spelled("share number percent percentage proportion fraction rate %")
_IN_A_PHRASE = ("word", "plain", "topic", "scope", "article", "arm", "digits", "setting")


def disambiguated(sentence: Sentence) -> Sentence:
    """Tags `scope` what narrows the population, and `altered` a metric that its neighbours make into another.

    Each step says whether it may have changed a tag.
    """
    for step in (_place_pairs, _place_people, _place_words, _mark_altered):
        if step(sentence):
            sentence.index()
    return sentence


def _place_pairs(sentence: Sentence) -> bool:
    metrics, is_changed = [str(name) for name in choices_of(sentence.every("metric"))], False
    for token, following in pairwise(sentence.tokens):
        if sense := _sense_before(sentence, token, following):
            token.tags = sense
        elif sense := _sense_after(sentence, token, following):
            following.tags = sense
        elif _dates_the_telling(sentence, token):
            token.tags = {"plain"}
        elif _is_a_slice_of_time(token, following):
            _place_time(sentence, token, following, metrics)
        else:
            continue
        is_changed = True
    return is_changed


def _sense_before(sentence: Sentence, token: Token, following: Token) -> set[str] | None:
    """The tags of a token, where what follows decides them."""
    if token.has("former") and _is_of_another_test(sentence, token):
        return token.tags | {"earlier"}
    if token.text == "statistically" and following.has(*DIRECTIONS, "change"):
        return {"significant"}
    if token.text.startswith("chi") and token.has("health") and not _may_be_of_the_split(sentence):
        return {"plain"}
    return None


def _sense_after(sentence: Sentence, lead: Token, token: Token) -> set[str] | None:
    """The tags of a token, where what leads up to it decides them."""
    if lead.at == 0 and lead.text in ("this", "that", "it") and token.has("word") and sentence[2].text in ("a", "an"):
        return {"shown"}  # a verb, as in `this constitutes a gain`
    if lead.text == "all" and token.has("breakdown") and sentence[lead.at - 1].text == "across":
        return {"overall"}
    if token.text == "cut" and lead.text in ("this", "another") and sentence[lead.at - 1].has("place"):
        return {"plain"}  # a cut of the data
    if token.text == "who" and sentence[lead.at - 1].has("among") and not sentence.beside(lead, "arm"):
        return {"scope", "guess"}
    if token.has("metric") and (lead.has("per") or (lead.text == "every" and not token.has("role"))):
        return {"word"}  # `per order` divides by orders, and says nothing of them
    if token.has("word", "topic") and _is_the_unit(sentence, lead, token):
        return {"people"}
    return None


def _place_people(sentence: Sentence) -> bool:
    people = [metric for metric in sentence.every("metric") if _names_people(sentence, metric)]
    for metric in people:
        metric.tags = {"scope"}
    return bool(people)


def _place_words(sentence: Sentence) -> bool:
    words = sentence.every("word", "topic")
    for word in words:
        word.tags = _as_design(sentence, word) or _in_phrase(sentence, word) or _as_kind(sentence, word) or word.tags
    return not all(word.has("word", "topic") for word in words)


def _mark_altered(sentence: Sentence) -> bool:
    altered = [metric for metric in sentence.every("metric") if _is_altered(sentence, metric)]
    for metric in altered:
        metric.tags.add("altered")
    return bool(altered)


def _is_of_another_test(sentence: Sentence, former: Token) -> bool:
    """As in `the previous pricing test`, but not `the previous checkout` or `the last day of the test`."""
    following = (sentence[former.at + step] for step in (1, 2, 3))
    phrase = takewhile(lambda token: not token.has("of", "place", *ENDS_CLAUSE), following)
    is_just_ended = sentence[former.at + 1].text in ("week", "month") and _speaks_of_testing(sentence, former)
    return not is_just_ended and any_says(phrase, _OCCASIONS)


def _speaks_of_testing(sentence: Sentence, token: Token) -> bool:
    return any_says(sentence.clauses[token.clause], _TESTING)


def _dates_the_telling(sentence: Sentence, token: Token) -> bool:
    """`As of Friday` and `last week we closed the test` single out no days of the experiment."""
    is_week = token.text == "last" and sentence[token.at + 1].text in ("week", "month")
    if not (is_week or (token.has("scope") and token.text.endswith("day") and " " not in token.text)):
        return False
    is_aside = _speaks_of_testing(sentence, token) and (is_week or not sentence.beside(token, "metric", "number"))
    is_aside |= sentence.before(token, "place").text in _STARTING_OR_ENDING
    return is_aside or sentence[token.at - 1].text == "as of"


def _is_the_unit(sentence: Sentence, lead: Token, noun: Token) -> bool:
    """As in `per seller`, and in `14,000 gardeners were enrolled`, whoever they are."""
    if lead.has("per"):
        return names_people(f"{noun.text}s")
    is_many = lead.quantity and lead.quantity.unit == "plain" and lead.quantity.value >= _MANY
    if not (is_many and noun.text.endswith("s")) or noun.text in _EVENTS or sentence.has("metric"):
        return False
    verb = sentence.before(lead, "tentative").text
    is_counted = verb in _COUNTING and (sentence.beside(lead, "arm") or _speaks_of_testing(sentence, lead))
    return bool(is_counted or verb == "split" or sentence.beside(lead, "sample"))


def _may_be_of_the_split(sentence: Sentence) -> bool:
    """A chi-square test may be of the arms' sizes, or of a metric."""
    is_of_sizes = sentence.has("setting", "sample", "people", "word") and not sentence.has("metric")
    return is_of_sizes or sentence.has("balance")


def _is_a_slice_of_time(token: Token, following: Token) -> bool:
    """As in `week 1` and `the first three days`."""
    is_period = following.text in _PERIODS or bool(following.quantity and following.quantity.time_unit)
    is_numbered = token.text in _PERIODS and following.has("digits") and len(following.text) < 3
    return is_numbered or (token.text in ("first", "last", "final") and is_period)


def _place_time(sentence: Sentence, day: Token, digits: Token, metrics: list[str]) -> None:
    """In `retention fell on day 7` the day picks the metric. Any other day is a slice."""
    dated = tuple(name for name in metrics if digits.has("digits") and digits.text in spelled(name))
    day.tags = {"plain" if dated else "scope"}
    if dated:
        digits.tags = {"plain"}
        named = next((metric for metric in sentence.beside(day, "metric") if dated[0] in metric.choices), digits)
        named.tags, named.members = {"metric"}, [dated]


def _names_people(sentence: Sentence, metric: Token) -> bool:
    """`users who crashed` and `among buyers` are parts of the population. `the share who crashed` is the metric."""
    previous = sentence[metric.at - 1]
    if previous.text != "who":
        return metric.text.endswith("ers") and (previous.has("among") or sentence[metric.at + 1].has("metric"))
    whole = sentence.before(previous, "people", "article", "arm")
    return (sentence[whole.at - 1] if whole.has("of") else whole).text not in _SHARES


def _as_design(sentence: Sentence, word: Token) -> set[str] | None:
    """`the new checkout` and `the one_page design` name an arm, and nothing that was measured."""
    previous = sentence[word.at - 1]
    if not (previous.has("arm", "named") or previous.text in ("new", "old", "redesigned")):
        return None
    is_named = sentence.beside(word, "metric") or sentence.before(word, "arm", "named", "word").has("article")
    return {"plain", "named"} if is_named and not sentence.after(word, "word").has("past") else None


def _in_phrase(sentence: Sentence, word: Token) -> set[str] | None:
    """`with the banner` is the treatment, but `for gift cards` and `in Spain` are parts of the population."""
    head = sentence.before(word, *_IN_A_PHRASE)
    if head.clause != word.clause or not head.has("place") or word.has("topic"):
        return None
    is_measured = head.text in ("in", "on", "for") and sentence.before(head).has("change", "number", *PREDICATES)
    if is_measured and not sentence.beside(word, "metric"):  # `a rise in basket size`
        return None
    if head.has("among"):
        return {"scope"}
    if head.text == "with" or any_has(sentence.between(head, word), "article", "arm"):
        return {"scope", "inferred", "guess"} if sentence.after(word, "word").has("people") else {"plain"}
    return {"scope", "inferred"} if sentence.text[word.span[0]].isupper() else {"scope", "inferred", "guess"}


def _as_kind(sentence: Sentence, word: Token) -> set[str] | None:
    """`Dutch users converted better` is of a part of the population."""
    people = sentence[word.at + 1]
    is_plural = people.has("people") and people.text.endswith("s")
    is_adjective = is_plural and word.has("word") and not word.text.endswith(("ing", "s"))
    is_subject = sentence.before(word, "article", "plain").has("edge", *ENDS_CLAUSE)
    return {"scope", "inferred", "guess"} if is_adjective and is_subject and sentence.beside(word, "metric") else None


def _is_altered(sentence: Sentence, metric: Token) -> bool:
    """As in `30-day retention`, `trial conversion`, `the variance of revenue` and `revenue per session`."""
    before, after = sentence[metric.at - 1], sentence[metric.at + 1]
    is_period = bool(before.quantity and before.quantity.is_period)
    is_dated = (before.has("digits") or is_period) and not sentence.before(before).has("place", "versus", "break")
    is_gloss = sentence.text[: metric.span[0]].endswith("(")  # `stability (crash rate)`
    is_compound = not is_gloss and any(t.has("word") and not t.text.endswith(("s", "ing")) for t in (before, after))
    owner = sentence[metric.at - 2]
    is_owned = before.has("of") and owner.has("word", "error") and owner.text not in _SHARES
    divisor = sentence[metric.at + 2]
    is_divided = after.has("per") and (not divisor.has("people", "plain", "sample") or stem(divisor.text) == "convert")
    return is_dated or is_compound or is_owned or is_divided or after.has("digits") or after.text in ("time", "size")
