"""A sweep: one stone at rising levels on the same draws, to find where it starts to bite."""

from collections.abc import Sequence

from truelift.jab import SWEEP_LEVELS, SWEEP_SEED
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, write_json
from truelift.jab.grading.classes import Class
from truelift.jab.history.log import record_sitting
from truelift.jab.stones.throws import CURVE_LEVELS
from truelift.jab.workbench.session import Effort, open_session

_BITES = (Class.SILENT, Class.CAUGHT, Class.CRASHED)


def sweep(
    skill: Skill,
    stone: str,
    effort: Effort,
    *,
    levels: int = SWEEP_LEVELS,
    after_stage: str | None = None,
    fixed: object = None,
    seed: int = SWEEP_SEED,
) -> Document:
    with skill.lock(), open_session(skill, effort) as session:
        skill.pipeline.require_table_after(after_stage)
        throws = [
            skill.design.catalogue.throw(
                stone, round(step / (levels - 1), 4), seed=seed, after_stage=after_stage, dose=fixed
            )
            for step in range(levels)
        ]
        verdicts = session.trials(session.passed_baseline(), [(throw,) for throw in throws], "Sweep")
        knee = next((verdict.throws[0] for verdict in verdicts if verdict.found in _BITES), None)
        silent = next((verdict.throws[0] for verdict in verdicts if verdict.found is Class.SILENT), None)
        result = {
            "stone": stone,
            "after_stage": after_stage,
            "knee_level": knee and knee.level,
            "knee_dose": knee and knee.dose,
            "silent_from": silent and silent.level,
            "levels": [verdict.entry() for verdict in verdicts],
            **session.costs(),
        }
        record_sitting(skill, "sweep", session.fingerprint, verdicts)
        write_json(skill.history / "sweeps" / f"{stone}.json", result | {"fingerprint": session.fingerprint})
    return result


def sweep_many(skill: Skill, places: Sequence[tuple[str, str | None]], effort: Effort) -> None:
    """Sweep each stone after its stage, all in one sitting. The caller holds the skill's lock."""
    with open_session(skill, effort) as session:
        trials = [
            (skill.design.catalogue.throw(stone, level, after_stage=after_stage),)
            for stone, after_stage in places
            for level in CURVE_LEVELS
        ]
        record_sitting(skill, "sweep", session.fingerprint, session.trials(session.passed_baseline(), trials, "Sweep"))
