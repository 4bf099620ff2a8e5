"""Hand a YAML or JSON example to the part of the product that reads such a file. Its keys tell which."""

from pathlib import Path

import yaml

import truelift
from tests.docs.grammar import require_parsed
from truelift.claims.supplied import read_claims
from truelift.jab.antibodies.drafts import read_draft
from truelift.jab.design import Design
from truelift.jab.folder.skill import Skill
from truelift.jab.funnel.judging import Judgment
from truelift.jab.funnel.plans import read_plans
from truelift.jab.pipeline import Pipeline
from truelift.jab.runner.answer import Answer
from truelift.jab.tables.table import row_count
from truelift.spec.load import Options, settings_from_file, spec_from_file


def require_valid(path: Path) -> None:
    document = yaml.safe_load(path.read_text(encoding="utf-8"))
    match document:
        case {"decisions": _}:
            assert read_plans([path])[0].decisions
        case {"stages": _}:
            Pipeline(path)
        case {"generator": generator}:
            design = Design.read(path)
            assert design.estimands
            assert row_count(design.miniature().table) == design.spec.n or generator == "experiment_logs"  # rows repeat
        case {"warehouse": _}:
            spec_from_file(path, Options())
        case {"exposures": _} | {"extends": _}:
            assert sorted(truelift.analyze(path).decision) == ["express", "one_page"]
        case {"estimates": estimates}:
            assert Answer.of(document).estimates == estimates
        case {"title": _}:
            read_draft(Skill(Path("skill")), document)
        case {"judge_pick": pick}:
            assert Judgment.model_validate(document).judge_pick == pick
        case {"mcpServers": {"truelift": server}}:
            require_parsed([server["command"], *server["args"]])
        case list():
            read_claims(path)
        case _:
            settings_from_file(path)
