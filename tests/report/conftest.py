import re
import shutil
from functools import cache

import pytest

from tests.report import scenarios
from truelift import Results


@pytest.fixture(scope="session")
def readout_of(tmp_path_factory):
    """The folder of a scenario's readout, made once. Tests that change it work on a copy."""
    parent = tmp_path_factory.mktemp("scenarios")

    return cache(lambda scenario: scenarios.analyzed(scenario, parent))


@pytest.fixture(scope="session")
def results_of(readout_of):
    """A scenario's results, loaded afresh so that a test may change them."""
    return lambda scenario: Results.load(readout_of(scenario))


@pytest.fixture(scope="module")
def tab():
    """One tab a module, since a new one is slow to start. It may reach only files and loopback."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=chromium).new_page()
        opened.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        yield opened


@pytest.fixture
def page(tab):
    """The tab at a desktop's size. A script that throws fails the test."""
    tab.set_viewport_size({"width": 1200, "height": 800})
    tab.emulate_media(color_scheme="light")
    yield tab
    errors = tab.page_errors()
    tab.goto("about:blank")
    assert errors == []
