import os
import runpy
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import truelift
from tests.report import scenarios
from truelift.report import blocks
from truelift.report.notebook import is_untouched, notebook_source

MARIMO = [sys.executable, "-m", "marimo"]
PATIENCE_MS = 60_000


@pytest.fixture
def offline(tmp_path):
    """marimo's environment: no update check, and no settings of the person who runs the tests."""
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    return os.environ | homes | {"MARIMO_SERVER_SKIP_UPDATE_CHECK": "1"}


@pytest.fixture
def moved(tmp_path):
    """The notebook of a project that was analyzed in one place and then moved to another."""
    scenarios.analyzed(scenarios.shop, tmp_path / "before")
    return (tmp_path / "before" / "shop").rename(tmp_path / "moved here") / "readout" / "notebook.py"


@contextmanager
def served(notebook, environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*MARIMO, "run", notebook, "--headless", "--host", "127.0.0.1", "--port", str(port), "--no-token"]
    server = subprocess.Popen(command, env=environment, cwd=notebook.anchor, stdout=subprocess.DEVNULL)
    try:
        while not is_listening(port):
            assert server.poll() is None
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def shows(page, text):
    page.get_by_text(text).first.wait_for(timeout=PATIENCE_MS)
    return True


def test_a_fresh_notebook_is_told_from_an_edited_one():
    assert is_untouched(notebook_source())
    assert not is_untouched(notebook_source() + "# mine\n")
    assert not is_untouched("")


def test_marimo_finds_nothing_to_fix(tmp_path, offline):
    notebook = tmp_path / "notebook.py"
    notebook.write_text(notebook_source(), encoding="utf-8")
    check = subprocess.run([*MARIMO, "check", "--strict", notebook], env=offline, capture_output=True, text=True)
    assert check.returncode == 0, check.stdout


def test_it_exports_from_another_folder_after_a_move(moved, offline, tmp_path):
    command = [*MARIMO, "export", "html", moved, "-o", "page.html"]
    export = subprocess.run(command, env=offline, cwd=tmp_path, capture_output=True, text=True)
    assert export.returncode == 0, export.stderr
    assert "It raised conversion" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_cells_of_the_users_own_can_read_the_results(moved):
    _, names = runpy.run_path(str(moved))["app"].run()
    assert names["results"] == truelift.Results.load(moved.parent)


@pytest.mark.parametrize("scenario", scenarios.SIMULATED)
def test_every_block_draws(results_of, scenario):
    results = results_of(scenario)
    metric = blocks.metric_picker(results).value
    assert blocks.changes(results, blocks.controls(results).value) == {}
    drawn = [
        blocks.header(results, blocks.controls(results)),
        blocks.decisions(results, {}),
        blocks.effects(results),
        blocks.health(results),
        blocks.close_up(results, metric),
        blocks.how_it_was_made(results),
    ]
    assert all(block.text and "<img" not in block.text for block in drawn)


@pytest.mark.parametrize(
    ("scenario", "is_frame", "disabled"),
    [
        (scenarios.shop, False, set()),
        (scenarios.shop, True, {"window", "segments", "spammers"}),
        (scenarios.fifty_segments, False, {"window", "spammers"}),
    ],
)
def test_a_control_that_could_change_nothing_is_disabled(results_of, scenario, is_frame, disabled):
    results = results_of(scenario)
    results.spec_folder = None if is_frame else results.spec_folder
    controls = blocks.controls(results)
    assert {name for name, control in controls.items() if "data-disabled='true'" in control.text} == disabled


def test_an_emptied_window_means_none(results_of):
    chosen = {"window": " ", "segments": [], "spammers": "exclude"}
    assert blocks.changes(results_of(scenarios.shop), chosen) == {"window": "none", "segments": []}


def test_the_controls_run_the_analysis_again(page, moved, offline):
    saved = (moved.parent / "results.json").read_bytes()

    def headline(**options):
        return f"It raised conversion by {truelift.reanalyze(moved.parent, **options).overall[0].lift.estimate:.1%}."

    assert len({headline(), headline(window="2d"), headline(window="2d", spammers="keep")}) == 3
    with served(moved, offline) as url:
        page.goto(url)
        assert shows(page, headline())
        window = page.locator("marimo-text input")
        window.fill("soon")
        window.press("Enter")
        assert shows(page, "'soon' is not a duration")
        window.fill("2d")
        window.press("Enter")
        assert shows(page, headline(window="2d"))
        page.locator("marimo-dropdown select").first.select_option("keep")
        assert shows(page, headline(window="2d", spammers="keep"))
        page.locator("marimo-multiselect").get_by_text("device").click()
        page.get_by_role("option", name="plan").click()
        assert shows(page, "to differ by plan")
    assert (moved.parent / "results.json").read_bytes() == saved


def test_names_stay_text(page, readout_of, offline):
    with served(readout_of(scenarios.hostile) / "notebook.py", offline) as url:
        page.goto(url)
        page.locator(".legendtext").first.wait_for(timeout=PATIENCE_MS)
        assert shows(page, " ".join(scenarios.HOSTILE))
        assert set(scenarios.HOSTILE) <= set(page.locator("td").all_text_contents())
        assert {"</script>", "$x$", "{{7*7}}"} <= set(page.locator(".ytick text").all_text_contents())
        assert page.locator("img[src=x]").count() == 0
        assert page.evaluate("window.hacked") is None
