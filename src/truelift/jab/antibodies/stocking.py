"""Fitting stock checkers to a pipeline, and keeping those that are proved."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from truelift.jab.antibodies.challenges import LARGER_FROM
from truelift.jab.antibodies.changes import discard_script
from truelift.jab.antibodies.keeping import settle, store
from truelift.jab.antibodies.profile import profile
from truelift.jab.antibodies.proof import Prover
from truelift.jab.antibodies.recipes import RECIPES, Rung, rungs_for
from truelift.jab.antibodies.record import Antibody, Check, Provenance
from truelift.jab.antibodies.scripts import write_stock
from truelift.jab.antibodies.standing import standing_of
from truelift.jab.antibodies.stock.sample import Known
from truelift.jab.folder.skill import Skill
from truelift.jab.inputs import TABLE_SUFFIXES
from truelift.jab.spec import LIKE
from truelift.jab.tables.table import row_count

# Just past the bar, a crash test could go either way, so a stricter setting is tried as well.
_SURE_RATE = 0.96
_GROSS_LEVELS = (0.6, 0.85)
_PROFILE_FROM = 2 * LARGER_FROM
_PROFILE_ROWS, _PROFILE_CELLS = 20_000, 2_000_000
_OWN_WORDS = ("id", "title", "headsup", "mitigation", "node", "recognized", "added")


class Stockist:
    def __init__(self, skill: Skill, prover: Prover, *, strict: bool) -> None:
        self._skill, self._prover, self._strict = skill, prover, strict
        self._profiles: dict[str, list[Known]] = {}

    def answer(self, stone: str, after_stage: str) -> Antibody | str:
        """The antibody that was stored for this stone, or else why there is none."""
        earlier = next((old for old in self._skill.antibodies.antibodies if _is_stock(old, stone, after_stage)), None)
        rungs = list(enumerate(rungs_for(stone, strict=self._strict)))
        if not rungs:
            return "There is no stock checker for it."
        if not self._profile(after_stage):
            return "Stock checkers read CSV, TSV and Parquet tables only."
        standing = standing_of(self._skill, earlier) if earlier else None
        held = standing.proof if standing and not standing.outdated else None
        done = earlier.check.rung + 1 if held and earlier and earlier.check else 0
        best, refusal = self._best_of(rungs[done:], stone, after_stage)
        if best is None and held:
            return f"Its stock checker is proved{held.doses}, and misses the dose at which the stone is silent."
        best = best or self._for_gross_doses(stone, after_stage)
        if best is None:
            return refusal
        if earlier:  # a person or a model may have put it in their own words
            best = best.model_copy(update=earlier.model_dump(include=set(_OWN_WORDS), exclude_unset=True))
        store(self._skill, best, earlier)
        return best

    def _for_gross_doses(self, stone: str, after_stage: str) -> Antibody | None:
        """A factor of 8 hides in a long tail, but cents among dollars are still worth stopping."""
        rungs = RECIPES[stone].rungs
        for least in _GROSS_LEVELS if rungs and RECIPES[stone].drifts else ():
            if best := self._best_of([(len(rungs) - 1, replace(rungs[0], least_level=least))], stone, after_stage)[0]:
                return best
        return None

    def _best_of(self, rungs: Sequence[tuple[int, Rung]], stone: str, after_stage: str) -> tuple[Antibody | None, str]:
        tried: list[Antibody] = []
        best, best_rate = None, 0.0
        try:
            for number, rung in rungs:
                tried.append(antibody := self._draft(stone, after_stage, number, rung))
                settle(antibody, self._prover.examine(antibody, quiet_first=False))
                if antibody.proof and antibody.proof.catch_rate > best_rate:
                    best, best_rate = antibody, antibody.proof.catch_rate
                if best_rate >= _SURE_RATE:
                    break
        except BaseException:
            best = None
            raise
        finally:
            for script in {antibody.script for antibody in tried} - {best.script if best else ""}:
                discard_script(self._skill, script)
        return best, tried[-1].refusal if tried else ""

    def _draft(self, stone: str, after_stage: str, number: int, rung: Rung) -> Antibody:
        recipe, kind = RECIPES[stone], self._skill.design.catalogue[stone]
        stages = [stage.id for stage in self._skill.pipeline.stages]
        script = write_stock(self._skill, rung, self._profile(after_stage))
        place = {"before": stages[stages.index(after_stage) + 1]} if after_stage else {"at_input": True}
        return Antibody(
            title=recipe.title,
            trigger=rung.trigger,
            headsup=f"{kind.symptom} {kind.hint}",
            mitigation=recipe.mitigation,
            check=Check.model_validate(
                {"script": script, "stock": True, "rung": number, "least_level": rung.least_level} | place
            ),
            provenance=Provenance(stone=stone, after_stage=after_stage),
        )

    def _files(self, after_stage: str) -> dict[str, Path]:
        pipeline = self._skill.pipeline
        if after_stage:
            return {stage.id: Path(stage.out) for stage in pipeline.stages if stage.id == after_stage}
        return self._skill.miniature_files()

    def _profile(self, after_stage: str) -> list[Known]:
        """From draws that no proof uses."""
        if after_stage not in self._profiles:
            first = self._prover.tables(after_stage or None, _PROFILE_FROM)
            rows = max(row_count(next(iter(first.values()))), 1)
            cells = sum(len(table) * row_count(table) for table in first.values()) + 1
            more = 0 if after_stage else min(_PROFILE_ROWS // rows, _PROFILE_CELLS // cells, 50)
            draws = [first, *(self._prover.tables(None, _PROFILE_FROM + 1 + draw) for draw in range(more))]
            files = self._files(after_stage)
            real = self._skill.spec.generator != LIKE  # which keeps the features, and plants the outcome
            self._profiles[after_stage] = [
                profile(
                    files[name].as_posix() if len(files) > 1 else "",
                    [draw[name] for draw in draws],
                    aim,
                    real_outcome=real,
                )
                for name, aim in self._prover.design.aim.among(first).items()
                if files[name].suffix.lower() in TABLE_SUFFIXES
            ]
        return self._profiles[after_stage]


def _is_stock(antibody: Antibody, stone: str, after_stage: str) -> bool:
    aim = antibody.provenance.stone, antibody.provenance.after_stage
    return bool(antibody.check and antibody.check.stock) and aim == (stone, after_stage)
