"""Results seldom name a currency. Where a document uses several, the one that they bear out is taken for theirs."""

from collections import Counter
from dataclasses import replace

from truelift.claims.grades.best_match import judge
from truelift.claims.grades.evidence import Evidence
from truelift.claims.quantities import quantities
from truelift.claims.reading import Reading, Said
from truelift.claims.sentences.words import spelled


def with_conversions_doubted(readings: list[Reading], evidence: Evidence) -> list[Reading]:
    amounts = [said for reading in readings for said in reading.said if _currency(said)]
    if not amounts:
        return readings
    right = Counter(_currency(said) for said in amounts if judge(said.statement, said.subject, evidence).is_verified)
    amounts.sort(key=lambda said: not said.subject.is_named)  # where none is borne out, a metric's first one leads
    usual = max(map(_currency, amounts), key=right.__getitem__)
    return [replace(reading, said=[_doubted_if_foreign(said, usual) for said in reading.said]) for reading in readings]


def _currency(said: Said) -> str | None:
    return next((figure.currency for figure in said.statement.figures if figure.currency), None)


def _doubted_if_foreign(said: Said, usual: str | None) -> Said:
    if not (written := _currency(said)) or written in (_in_names(said) or {usual}):
        return said
    return said._replace(statement=replace(said.statement, is_doubtful=True))


def _in_names(said: Said) -> set[str | None]:
    """As in `revenue_usd`."""
    words = {word for name in said.subject.metrics for word in spelled(str(name))}
    return {one.currency for word in words for one in quantities(f"1 {word}") if one.currency}
