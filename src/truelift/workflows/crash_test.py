"""The crash test: the baseline, then every stone of the catalogue from the strongest level down."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from truelift.errors import TrueliftError
from truelift.files import scratch_folder
from truelift.jab.antibodies.changes import changing
from truelift.jab.folder.skill import Skill, drafted_spec
from truelift.jab.folder.status import status, stones_open_before
from truelift.jab.folder.storage import Document, write_json
from truelift.jab.grading.baseline import Baseline
from truelift.jab.grading.classes import Class
from truelift.jab.grading.harm import FEWEST_FOR_HARM
from truelift.jab.grading.trial import Throws, Verdict, run_trials
from truelift.jab.history.log import record_sitting
from truelift.jab.inputs import RealData
from truelift.jab.pipeline import Pipeline
from truelift.jab.stones.throws import LEVELS
from truelift.jab.workbench.session import Effort, Session, baseline_summary, open_session
from truelift.wording import plural
from truelift.workflows.jab_report import write_report

_SKETCH_LEVELS = (0.4, 0.1)
_SKETCH_SECONDS = 30

Place = tuple[str, str]
"""A stone, and the stage after which it lands. That is empty for the input."""


def crash_test(
    pipeline_file: Path,
    spec: Path | None,
    folder: Path | None = None,
    effort: Effort | None = None,
    *,
    target_n: int | None = None,
    like: RealData | None = None,
    every_stage: bool = False,
    also: Sequence[Place] = (),
) -> Document:
    """Without a skill `folder`, nothing is stored. With neither `spec` nor `like`, the skill's own is used.

    Each stone lands on the input, and with `every_stage` on each table between stages. `also` adds single places.
    """
    pipeline, effort = Pipeline(pipeline_file), effort or Effort()
    if not (spec or like) and (folder is None or not Skill(folder).exists):
        raise TrueliftError("A crash test needs a miniature. Pass --spec FILE, or --like real.csv --outcome COL.")
    draft = drafted_spec(Skill(folder) if folder else None, pipeline, spec, like, effort.budget)
    with ExitStack() as stack:
        home = folder or stack.enter_context(scratch_folder())
        skill = stack.enter_context(Skill(home).lock(creating=True))
        with changing(skill):
            _adopt(skill, pipeline, spec, draft)
            session = stack.enter_context(open_session(skill, effort))
            places = _places(session, also, every_stage=every_stage)
            result = _run(session, places, target_n, for_a_report=folder is not None)
            standing = status(skill)
            result |= {"jabbed": standing["jabbed"], "missing": standing["missing"]}
            write_json(skill.crash_test_file, result)
        result |= {"skill_dir": folder, "report": write_report(skill)["report"] if folder else None}
    return result


def _adopt(skill: Skill, pipeline: Pipeline, spec: Path | None, draft: str | None) -> None:
    if skill.exists and skill.pipeline_file.exists() and not skill.pipeline_file.samefile(pipeline.path):
        raise TrueliftError(f"{skill.folder} belongs to {skill.pipeline_file}. Choose another --skill.")
    skill.initialise(skill.state.name if skill.exists else pipeline.name, pipeline, spec, draft)


def _run(session: Session, places: Sequence[Place], target_n: int | None, *, for_a_report: bool) -> Document:
    baseline = session.baseline(reuse=True)
    short_of_time = session.lab.out_of_time and not baseline.faults
    by_place = _throw_catalogue(session, baseline, places) if baseline.passed or short_of_time else {}
    thrown = [verdict for verdicts in by_place.values() for verdict in verdicts]
    if for_a_report and baseline.passed:
        thrown += _sketch_curves(session, baseline, by_place)
    record_sitting(session.skill, "crash-test", session.fingerprint, thrown, baseline=baseline.verdict)
    accepted = {stone: acceptance.reason for stone, acceptance in session.skill.state.accepted.items()}
    stones: list[Document] = [
        _stone_entry(verdicts) | {"accepted": accepted.get(stone)} for (stone, _), verdicts in by_place.items()
    ]
    timing = session.timing(target_n=target_n) if baseline.passed else None
    return {
        "passed": baseline.passed and all(entry["class"].passes or entry["accepted"] for entry in stones),
        "baseline": baseline_summary(baseline, timing),
        "stones": sorted(stones, key=lambda entry: entry["class"].rank),
        **session.costs(),
    }


def _places(session: Session, also: Sequence[Place], *, every_stage: bool) -> list[Place]:
    """A new checker starts the record again, so a failure between stages would pass for cured unless thrown anew."""
    skill = session.skill
    stages = ["", *(skill.pipeline.table_stages if every_stage else ())]
    usual = [(stone, stage) for stage in stages for stone in skill.design.catalogue.stones]
    return [*usual, *also, *stones_open_before(skill, session.fingerprint)]


def _throw_catalogue(session: Session, baseline: Baseline, places: Sequence[Place]) -> dict[Place, list[Verdict]]:
    """A stone that does no harm goes on to gentler levels too: a filter or a checker may miss those."""
    by_place: dict[Place, list[Verdict]] = {place: [] for place in places}
    left = list(by_place)
    for level in LEVELS:
        trials = [_trial(session, place, level) for place in left]
        verdicts = session.trials(baseline, trials, f"{plural(len(left), 'stone')} at level {level:g}")
        for place, verdict in zip(left, verdicts, strict=True):
            by_place[place].append(verdict)
        left = [place for place in left if by_place[place][-1].found not in (Class.SILENT, Class.NOT_APPLIED)]
    return by_place


def _trial(session: Session, place: Place, level: float) -> Throws:
    stone, after_stage = place
    return (session.skill.design.catalogue.throw(stone, level, after_stage=after_stage or None),)


def _sketch_curves(session: Session, baseline: Baseline, by_place: dict[Place, list[Verdict]]) -> list[Verdict]:
    """A first look at the silent stones' gentler levels, for the report. They change no class, so only if cheap."""
    silent = {place: last.throws[0].level for place, (*_, last) in by_place.items() if last.found is Class.SILENT}
    trials = [_trial(session, place, level) for place in silent for level in _SKETCH_LEVELS if level < silent[place]]
    seconds = len(trials) * FEWEST_FOR_HARM * session.lab.usual_seconds
    if not trials or seconds > min(_SKETCH_SECONDS, session.seconds_left / 4):
        return []
    session.lab.activity = "Gentler levels"
    advice = "a first look: `report --sweep` makes more runs"
    verdicts = run_trials(session.lab, baseline, trials, FEWEST_FOR_HARM)
    return [replace(v, remark=advice) if v.found is Class.INCONCLUSIVE else v for v in verdicts if v.evidence.after]


def _stone_entry(verdicts: Sequence[Verdict]) -> Document:
    """The stone's worst verdict, and the class at each level that was tried."""
    levels = [{"level": v.throws[0].level, "class": v.found, "message": v.message} for v in verdicts]
    return min(verdicts, key=lambda verdict: verdict.found.rank).entry() | {"levels": levels}
