"""With a lifelike miniature the estimates have the pipeline's own names. Say how each was read."""

from truelift.errors import listing, quoted
from truelift.jab.design import Design
from truelift.jab.runner.answer import Answer

_WHERE = "`truth.estimates` in the spec, which --skill DIR keeps as DIR/sim/spec.yaml"
AFTER_A_CRASH = (
    "If it runs on the real data, it may need a rare level, an id or a rule that the miniature lacks. "
    "`truelift jab simulate` shows the miniature, and --skill DIR keeps its spec for editing as DIR/sim/spec.yaml."
)


def reading(answer: Answer, design: Design, *, passed: bool) -> list[str]:
    if not design.meanings:
        return []
    lines = [f"{quoted(name)} is read as {meaning}." for name, meaning in design.meanings.items()]
    if others := [name for name in answer.estimates if name not in design.meanings]:
        lines.append(f"Not graded, since the miniature shows no truth for them: {listing(others)}.")
    return lines if passed else [*lines, f"If an estimate means something else, say so under {_WHERE}."]


def unmatched(answer: Answer, design: Design) -> str:
    if not answer.estimates:
        return 'The pipeline reports nothing. Its result should hold {"estimates": {name: number}}.'
    return (
        f"None of the estimates ({listing(answer.estimates)}) is matched to a planted truth. jab knows the means of "
        f"{quoted(design.aim.outcome)}, their differences and ratios between groups, and regression coefficients. "
        "Check --outcome, and that the pipeline reads {in}. Then name an estimate `lift` or `beta_COLUMN` and run "
        f"`crash-test` again, or say what it means under {_WHERE}, "
        "as in `NAME: {kind: difference, by: COLUMN, level: B, versus: A}`. "
        "Any other quantity needs a generator of your own."
    )
