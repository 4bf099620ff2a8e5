"""report.html in Chromium."""

import re
import shutil
import subprocess

import pytest

from tests.report import scenarios

PHONE = {"width": 360, "height": 740}
DRAWN = """() => [...document.querySelectorAll(".chart")].every(
    (chart) => chart.closest("details:not([open])") || chart.dataset.drawnAt === String(chart.clientWidth))"""
CUT_OFF = """() => [...document.querySelectorAll(".chart .main-svg text")].filter((text) => {
    const [own, chart] = [text, text.closest(".chart")].map((element) => element.getBoundingClientRect());
    return own.width && (own.left < chart.left - 2 || own.right > chart.right + 2 || own.bottom > chart.bottom + 2);
}).map((text) => text.textContent)"""
COLLIDING = """() => [...document.querySelectorAll(".chart")].flatMap((chart) => {
    const outcomes = chart.querySelectorAll(".y2tick text");
    return [...chart.querySelectorAll(".ytick text")].filter(
        (name, at) => outcomes[at]?.textContent.trim()
            && name.getBoundingClientRect().right > outcomes[at].getBoundingClientRect().left);
}).map((name) => name.textContent)"""


@pytest.fixture
def visit(page, readout_of):
    def open_report(scenario):
        page.goto((readout_of(scenario) / "report.html").as_uri())
        page.wait_for_selector("body[data-drawn=true]", timeout=60_000)

    return open_report


def wait_until_drawn(page):
    while not page.evaluate(DRAWN):
        page.wait_for_timeout(50)


def luminance(colour):
    channels = [int(channel) / 255 for channel in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def style_of(page, selector, name):
    return page.locator(selector).first.evaluate("(element, name) => getComputedStyle(element)[name]", name)


@pytest.mark.parametrize("scenario", [scenarios.shop, scenarios.long_names, scenarios.ten_arms])
def test_nothing_is_cut_off_on_a_desktop_or_a_phone(page, visit, scenario):
    visit(scenario)
    for viewport in (page.viewport_size, PHONE):
        page.set_viewport_size(viewport)
        wait_until_drawn(page)
        assert page.locator(".scatterlayer .trace").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate(COLLIDING) == []


def test_the_answer_is_on_a_phones_first_screen(page, visit):
    page.set_viewport_size(PHONE)
    visit(scenarios.totals)
    card = page.locator(".decision")
    assert "Do not ship" in card.inner_text()
    assert card.bounding_box()["y"] + card.bounding_box()["height"] < PHONE["height"]


def test_words_are_legible_in_light_and_dark(page, visit):
    visit(scenarios.shop)
    words = [(selector, "color") for selector in ("h1", ".quiet", ".decision h2", ".badge", "small", ".verdict")]
    words += [(selector, "fill") for selector in (".ytick text", ".y2tick text", ".xtick text", ".legendtext")]
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        paper = luminance(style_of(page, "body", "backgroundColor"))
        assert (paper < 0.5) == (scheme == "dark")
        for selector, name in words:
            darker, lighter = sorted([paper, luminance(style_of(page, selector, name))])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (scheme, selector)


def test_a_folded_chart_is_drawn_when_it_is_opened(page, visit):
    visit(scenarios.fifty_segments)
    assert page.locator("#segments .main-svg").count() == 0
    page.locator("#segments summary").first.click()
    wait_until_drawn(page)
    assert page.locator("#segments .ytick").count() == 50
    top, bottom = (page.locator(f"#segments .{axis}tick").all_text_contents() for axis in ("x2", "x"))
    assert top == bottom


@pytest.mark.skipif(shutil.which("pdftotext") is None, reason="pdftotext is not on PATH")
def test_a_printout_has_the_answer_the_whole_table_and_the_folded_checks(page, visit, tmp_path):
    visit(scenarios.shop)
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], capture_output=True).stdout.decode()
    assert "new: Ship" in text.partition("\f")[0]
    assert all(words in text for words in ("Verdict", "credible interval", "Arm sizes match"))
    assert page.locator("#health details[open]").count() == 0


def test_names_stay_text_and_the_page_asks_for_nothing(page, visit):
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))  # where a blocked request would show
    visit(scenarios.hostile)
    page.locator("#segments summary").first.click()
    wait_until_drawn(page)
    assert (requests, messages) == ([page.url], [])
    assert page.evaluate("window.hacked") is None
    assert page.locator("main img").count() == 0
    assert page.locator("h1").inner_text() == " ".join(scenarios.HOSTILE)
    short = {name for name in scenarios.HOSTILE if len(name) <= 30}
    for chart in ("#effects", "#segments"):
        assert short <= set(page.locator(f"{chart} .ytick text").all_text_contents())
