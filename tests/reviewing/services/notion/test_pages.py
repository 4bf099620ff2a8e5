import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.services.notion import block, paragraph, rich, span, table
from tests.services.server import Reply
from truelift.errors import TrueliftError
from truelift.reviewing.services.notion import api as notion_api
from truelift.reviewing.services.notion import document_from_json, page_id, read_page

ID, DASHED, OTHER = "1f2e3d4c5b6a47988776655443322110", "1f2e3d4c-5b6a-4798-8776-655443322110", "a" * 32


@pytest.mark.parametrize(
    "text",
    [
        ID,
        f" {DASHED.upper()}\n",
        f"https://www.notion.so/Cafe-Facade-{ID}",
        f"https://www.notion.so/Facade{ID}/",
        f"notion.so/team/Readout-{ID}?pvs=4#{OTHER}",
        f"https://app.notion.com/p/team/R%C3%A9sum%C3%A9-{ID}",
        f"https://team.notion.site/{DASHED}",
        f"https://www.notion.so/team/{OTHER}?v={OTHER}&p={ID}&pm=s",
        f"https://www.notion.so/{ID}?v={OTHER}",
        f"notion://www.notion.so/{ID}",
    ],
)
def test_the_page_id_is_found_in_any_form_of_address(text):
    assert page_id(text) == DASHED


@pytest.mark.parametrize("text", ["readout.md", f"Readout {ID}.md", f"export/{ID}", f"C:\\notion.so\\{ID}", ""])
def test_a_path_has_no_page_id(text):
    assert page_id(text) is None


def test_an_address_with_a_custom_slug_says_where_to_get_the_link():
    with pytest.raises(TrueliftError, match="Copy link"):
        page_id("https://team.notion.site/readout")


def test_telling_a_path_from_an_address_loads_no_http_library():
    code = "import sys, truelift.reviewing.services.notion; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def lines_of(document):
    return [line for line in document.text.split("\n") if line]


def block_at(document, words):
    (number,) = (number for number, line in enumerate(document.text.split("\n"), 1) if words in line)
    return document.blocks.get(number)


def test_a_page_is_read_with_its_nesting_its_tables_and_every_page_of_results(notion):
    notion.page_size = 2
    deep, results = paragraph("Deep down."), table(["Metric", "Lift"], ["a|b", "+1%"], ["c", "+2%\np = 0.3"])
    last_row = results["children"][-1]
    properties = {
        "Status": {"type": "status", "status": {"name": "Done"}},
        "Ran": {"type": "date", "date": {"start": "2026-03-02", "end": "2026-03-15"}},
        "Statsig": {"type": "url", "url": "https://console.statsig.com/p/experiments/x"},
        "Owner": {"type": "people", "people": []},
        "Empty": {"type": "select", "select": None},
    }
    page = notion.add_page(
        "Readout",
        block("heading_1", "Results", results, is_toggleable=True),
        block("toggle", "More", block("numbered_list_item", "One", deep)),
        block("column_list", None, block("column", None, block("callout", "First\nSecond"))),
        block("to_do", "Ship", checked=True),
        block("code", "select 1\n```", language="sql", caption=[]),
        block("bookmark", url="https://example.com/a(1)", caption=[]),
        block("image", caption=rich("Lift by day"), type="file", file={"url": "https://example.com/?signature=1"}),
        block("child_page", None, paragraph("Elsewhere."), title="Notes"),
        paragraph("Deleted.") | {"in_trash": True},
        block("divider"),
        block("kind_of_the_future", "Still text."),
        properties=properties,
    )
    document = read_page(notion.link(page))
    assert lines_of(document) == [
        "# Readout",
        "Status: Done",
        "Ran: 2026-03-02 → 2026-03-15",
        "Statsig: [Link](https://console.statsig.com/p/experiments/x)",
        "## Results",
        "| Metric | Lift |",
        "| --- | --- |",
        "| a\\|b | +1% |",
        "| c | +2%<br>p = 0.3 |",
        "- More",
        "  1. One",
        "     Deep down.",
        "> First",
        "> Second",
        "- [x] Ship",
        *["````", "select 1", "```", "````"],
        "[Link](https://example.com/a%281%29)",
        "Lift by day",
        "Still text.",
    ]
    assert (document.name, page_id(document.url)) == ("Readout", page)
    assert document.gaps == [
        "1 image ('Lift by day') was not read, so no figure there was checked.",
        "1 subpage ('Notes') was not read, so no figure there was checked.",
    ]
    assert [block_at(document, words) for words in ("Deep", "+2%", "Status")] == [deep["id"], last_row["id"], None]
    assert not notion.writes


@pytest.mark.parametrize(
    ("spans", "line"),
    [
        (["rose 1", span("2.", bold=True), span("5", italic=True), "%"], "rose 12.5%"),
        (["rose ", span("12", bold=True), ".5%"], "rose 12.5%"),
        (["rose ", span("12.5% ", bold=True), "in all"], "rose **12.5%** in all"),
        (["rose ", span("9", strikethrough=True), span("% ", strikethrough=True), "7%"], "rose ~~9%~~ 7%"),
        ([span("Statsig", "https://example.com/x")], "[Statsig](https://example.com/x)"),
        (["p < 0.05, ~5% of day_7 users, $40k"], "p < 0.05, ~5% of day_7 users, $40k"),
    ],
)
def test_formatting_never_splits_a_number(spans, line):
    assert lines_of(document_from_json([paragraph(spans)])) == [line]


@pytest.mark.parametrize(
    "text", ["# 1 result", "2*3*4 and _x_", "~~kept~~", "<b>a</b> <!-- b -->", "[a](b)", "```", "---", "a\\*b &amp;"]
)
def test_text_that_looks_like_markup_stays_text(text):
    tokens = MarkdownIt().enable("strikethrough").parse(document_from_json([paragraph(text)]).text)
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(child.type, child.content) for child in tokens[1].children] == [("text", text)]


def test_a_table_without_a_header_keeps_its_first_row_as_data():
    figures, words = table(["Conversion", "+7%"], header=False), table(["Metric", "Day-7"], header=False)
    assert lines_of(document_from_json([figures])) == ["|  |  |", "| --- | --- |", "| Conversion | +7% |"]
    assert lines_of(document_from_json([words]))[0] == "| Metric | Day-7 |"


def test_a_synced_copy_is_read_from_its_original_but_commented_on_in_place(notion):
    original, hidden = (block("synced_block", None, paragraph(text), synced_from=None) for text in ("Shared.", "No."))
    notion.add_page("Source", original, hidden)
    notion.unshared.add(hidden["id"])
    copies = [block("synced_block", synced_from={"type": "block_id", "block_id": b["id"]}) for b in (original, hidden)]
    document = read_page(notion.add_page("Readout", *copies, block("child_database", title="Metrics")))
    assert lines_of(document) == ["# Readout", "Shared."]
    assert block_at(document, "Shared.") == copies[0]["id"]
    assert ["not shared" in document.gaps[0], "Metrics" in document.gaps[1]] == [True, True]


def test_a_partial_block_is_fetched_whole_or_reported(notion):
    shy, hidden = paragraph("Shy."), paragraph("Hidden.")
    page = notion.add_page("Readout", shy, hidden)
    notion.partial_blocks |= {shy["id"], hidden["id"]}
    notion.unshared.add(hidden["id"])
    document = read_page(page)
    assert (lines_of(document), len(document.gaps)) == (["# Readout", "Shy."], 1)


def test_many_toggles_are_read_in_order_within_the_rate_limit(notion):
    page = notion.add_page("Readout", *(block("toggle", f"T{n}", paragraph(f"In {n}")) for n in range(40)))
    assert lines_of(read_page(page))[2::2] == [f"  In {n}" for n in range(40)]
    times = sorted(request.at for request in notion.requests)
    assert times[-1] - times[0] > (len(times) - 14) / 3


def test_an_unshared_page_says_how_to_share_it(notion):
    page = notion.add_page("Readout")
    notion.unshared.add(page)
    with pytest.raises(TrueliftError, match=r"not shared.*Connections"):
        read_page(page)


def test_a_page_past_the_limits_is_refused(notion, monkeypatch):
    nested = paragraph("Bottom.")
    for _ in range(31):
        nested = block("toggle", "Down", nested)
    with pytest.raises(TrueliftError, match="30 levels"):
        read_page(notion.add_page("Deep", nested))
    monkeypatch.setattr(notion_api, "MAX_PARENTS", 5)
    wide = notion.add_page("Wide", *(block("toggle", "T", paragraph("In")) for _ in range(6)))
    notion.requests.clear()
    with pytest.raises(TrueliftError, match="past the limit"):
        read_page(wide)
    assert len(notion.requests) == 2


def test_a_cursor_that_goes_round_ends_the_reading(notion):
    notion.fail("children", Reply(200, {"results": [], "has_more": True, "next_cursor": "again"}), times=9)
    with pytest.raises(TrueliftError, match="no way on"):
        read_page(notion.add_page("Readout"))


def test_saved_replies_give_the_same_document_as_the_api(notion):
    page = notion.add_page(
        "Readout", block("toggle", "More", table(["Metric", "Lift"], ["a", "+1%"])), paragraph("End")
    )
    lists = [{"object": "list", "results": blocks, "has_more": False} for blocks in notion.children.values() if blocks]
    through_mcp = [{"content": [{"type": "text", "text": json.dumps(r)}]} for r in [notion.pages[page], *lists]]
    for saved in ([notion.pages[page], *lists], {"blocks": lists[::-1], "page": notion.pages[page]}, through_mcp):
        assert document_from_json(saved) == read_page(page)
    assert "nested in 1 of" in document_from_json(lists[0]).gaps[0]
    assert "has_more" in document_from_json([lists[0] | {"has_more": True}, *lists[1:]]).gaps[0]


def test_what_is_not_text_is_named_however_the_page_arrives():
    blocks = [
        block("toggle", "Charts", block("image", caption=[]), block("image", caption=rich("Lift"))),
        block("image", caption=[]) | {"in_trash": True},
        block("child_page", title="Results"),
        block("pdf", name="deck.pdf"),
        block("unsupported", block_type="form"),
        block("bookmark", url="https://example.com"),
    ]
    markdown = """
    ![](https://example.com/1.png) and \\![no image](x)
    <image source="https://example.com/2.png">Lift</image>
    <page url="https://www.notion.so/1">Results</page>
    <pdf src="https://example.com/1">deck.pdf</pdf>
    <unknown url="https://www.notion.so/2" alt="form"/>
    <mention-page url="https://www.notion.so/3">Plan</mention-page>
    """
    named = ["2 images ('Lift') were", "1 subpage ('Results') was", "1 PDF ('deck.pdf') was", "1 unsupported block was"]
    for saved in (blocks, {"markdown": markdown}):
        assert [gap.partition(" not read")[0] for gap in document_from_json(saved).gaps] == named


def test_notions_own_markdown_is_passed_on():
    reply = {"object": "page_markdown", "id": DASHED, "markdown": "Up \\$40k", "truncated": False}
    document = document_from_json(reply)
    assert (document.text, page_id(document.url), document.gaps) == ("Up \\$40k\n", DASHED, [])
    assert document_from_json(reply | {"truncated": True, "unknown_block_ids": [OTHER]}).gaps
    fetched = {
        "title": "Readout",
        "url": f"https://www.notion.so/{ID}",
        "text": "<page><content>\nUp\n</content></page>",
    }
    document = document_from_json(fetched)
    assert (document.name, document.text, page_id(document.url)) == ("Readout", "# Readout\n\nUp\n", DASHED)


@pytest.mark.parametrize(
    "data", [None, [], {"object": "page", "id": ID}, [{"type": "paragraph", "paragraph": {"rich_text": [1]}}]]
)
def test_json_of_another_kind_is_refused(data):
    with pytest.raises(TrueliftError, match="Notion"):
        document_from_json(data)
