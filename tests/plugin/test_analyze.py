"""/truelift:analyze in the real CLI. The model is a script, so this proves the wiring and no judgment."""

from tests.mcp_server.logs import SPEC, write_logs
from tests.plugin.claude import converse, needs_claude
from tests.plugin.scripted import MAIN, call, engine

pytestmark = needs_claude

INVENTED = "In new, conversion rose 61.7%, from 20.00% to 30.00%."


def question(header, *labels):
    options = [{"label": label, "description": label} for label in labels]
    return {"question": f"{header}?", "header": header, "multiSelect": False, "options": options}


def test_it_asks_analyzes_and_takes_only_true_commentary(tmp_path):
    write_logs(tmp_path)
    (tmp_path / "experiment.yaml").write_text(SPEC)
    report = tmp_path / "readouts/new-page/report.html"

    def main():
        seen = (yield engine("look_at_spec", spec="experiment.yaml")).json
        assert seen["unanswered"] == ["window", "spammers", "segments"]
        questions = [
            question("Window", "7d", "none"),
            question("Spammers", "keep", "exclude"),
            question("Segments", *seen["viewport_columns"], "none"),
        ]
        replied = yield call("AskUserQuestion", questions=questions)
        assert '"Window?"="7d"' in replied.text
        answers = {"window": "7d", "spammers": "exclude", "segments": ["viewport"]}
        marked = {"spammer_column": seen["spammer_columns"][0]}
        readout = (yield engine("analyze", source="experiment.yaml", **answers, options=marked)).json["readout"]
        (row,) = (yield engine("read_results", readout=readout)).json["comparisons"]

        before = report.read_bytes()
        refused = (yield engine("add_commentary", readout=readout, text=INVENTED)).json
        assert not refused["accepted"]
        assert "61.7%" in refused["problems"][0]
        assert report.read_bytes() == before

        text = (
            "**Decision.** Ship new, a welcome change.\n\n**Effects.** In new, conversion rose {change} "
            "(credible interval {credible}), from {control} to {treatment}."
        )
        accepted = (yield engine("add_commentary", readout=readout, text=text.format(**row))).json
        assert accepted["accepted"], accepted

    answers = {"Window": "7d", "Spammers": "exclude", "Segments": "viewport"}
    model, _ = converse(tmp_path, "/truelift:analyze experiment.yaml", {MAIN: main}, answers=answers)
    assert "The user asked for: experiment.yaml" in model.saw(MAIN)
    assert "person-" not in model.saw(MAIN)
    assert "a welcome change" in report.read_text()
    assert "rose 61.7%" not in report.read_text()
    assert [file.name for file in report.parent.glob("*.py")] == ["notebook.py"]
