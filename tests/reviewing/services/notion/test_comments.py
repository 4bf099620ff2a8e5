import pytest

from tests.services.notion import BOT, TOKEN, paragraph, text_of
from truelift.claims.records import Document
from truelift.errors import TrueliftError
from truelift.reviewing.services import session
from truelift.reviewing.services.notion import read_page
from truelift.reviewing.services.notion.comments import Comment, Span, post


class Page:
    def __init__(self, notion):
        blocks = [paragraph(f"Claim {number}") for number in range(4)]
        self.notion, self.id, self.blocks = notion, notion.add_page("Readout", *blocks), [b["id"] for b in blocks]
        self.document = read_page(self.id)

    def post(self, words="Needs changes", wrong=(0, 1), **options):
        on_page = [Comment(key, [Span(f"{key}: ", bold=True), Span(words)]) for key in ("summary", "statistician")]
        on_blocks = [Comment(f"claim-{n}", [Span(f"{n} is wrong")], self.blocks[n]) for n in wrong]
        return post(self.document, on_page + on_blocks, **options)

    def shown(self):
        """The first line of each comment: the page's, then each block's."""
        comments = map(self.notion.comments_on, [self.id, *self.blocks])
        return [[text_of(comment).partition("\n")[0] for comment in here] for here in comments]


FIRST = [["summary: Needs changes", "statistician: Needs changes"], ["0 is wrong"], ["1 is wrong"], [], []]
SECOND = [["summary: Better", "statistician: Better"], [], ["1 is wrong"], ["2 is wrong"], []]


@pytest.fixture
def page(notion):
    return Page(notion)


@pytest.mark.parametrize("in_full", [True, False])
def test_the_summary_comes_first_and_a_second_run_writes_nothing(page, notion, in_full):
    notion.answers_in_full, notion.page_size = in_full, 1
    assert page.post().created == 4
    assert (page.shown(), text_of(notion.comments[0])[:7]) == (FIRST, "summary")
    notion.requests.clear()
    assert (page.post().unchanged, notion.writes) == (4, [])


def test_a_changed_review_updates_and_clears_its_own_comments(page, notion):
    page.post()
    summary = notion.comments[0]["id"]
    notion.requests.clear()
    posted = page.post("Better", wrong=(1, 2))
    assert (page.shown(), notion.comments[0]["id"]) == (SECOND, summary)
    assert (posted.created, posted.updated, posted.unchanged, posted.removed) == (1, 2, 1, 1)
    assert page.blocks[3] not in [request.query.get("block_id") for request in notion.requests]


@pytest.mark.parametrize("lands", [False, True])
@pytest.mark.parametrize("writes_before", range(4))
def test_a_run_after_a_crash_at_any_write_leaves_no_trace_of_it(page, notion, writes_before, lands):
    for run, outcome in [({"wrong": (0, 3)}, FIRST), ({"words": "Other", "wrong": (1, 3)}, SECOND)]:
        notion.fail("^(POST|PATCH|DELETE)", 401, skip=writes_before, lands=lands)
        with pytest.raises(TrueliftError):
            page.post(**run)
        page.post() if outcome is FIRST else page.post("Better", wrong=(1, 2))
        assert page.shown() == outcome


@pytest.mark.parametrize("lands", [False, True])
@pytest.mark.parametrize("how", [500, 504, "drop", "hang"])
def test_a_create_that_failed_is_sent_again_only_if_it_did_not_land(page, notion, monkeypatch, how, lands):
    if how == "hang":
        monkeypatch.setattr(session, "TIMEOUT_SECONDS", 1)
    notion.fail("POST", how, skip=2, lands=lands)
    page.post()
    assert (page.shown(), len(notion.seen("POST"))) == (FIRST, 4 if lands else 5)


@pytest.mark.parametrize("knows_itself", [True, False])
def test_other_comments_are_never_touched(page, notion, knows_itself):
    notion.fail("users/me", 403, times=0 if knows_itself else 9)
    others = [
        notion.add_comment(page.id, "Quoting it:\ntruelift · summary"),
        notion.add_comment(page.id, "From another tool with the same token", author=BOT),
        notion.add_comment(page.blocks[0], "Is this right?"),
    ]
    before = str(others)
    page.post()
    page.post("Better", wrong=(1, 2))
    assert str(notion.comments[:3]) == before
    assert [here[2:] if number == 0 else here for number, here in enumerate(page.shown())] == [
        SECOND[0],
        ["Is this right?"],
        *SECOND[2:],
    ]


def test_a_stale_comment_with_a_reply_is_withdrawn_in_place(page, notion):
    page.post()
    notion.add_comment(page.blocks[0], "Fixed", discussion=notion.comments_on(page.blocks[0])[0]["discussion_id"])
    assert [page.post(wrong=(1,)).removed for _ in range(2)] == [1, 0]
    assert page.shown()[1] == ["This no longer applies.", "Fixed"]


@pytest.mark.parametrize(("resolved", "also_check"), [(1, 0), (2, 4)])
def test_stale_comments_are_found_after_the_summary_was_resolved(page, notion, resolved, also_check):
    page.post(wrong=(0, 3))
    notion.resolved |= {comment["id"] for comment in notion.comments[:resolved]}
    page.post("Better", wrong=(1, 2), also_check=page.blocks[:also_check])
    assert page.shown() == SECOND


def test_a_block_that_takes_no_comment_gets_it_on_the_page_once(page, notion):
    notion.takes_no_comment.add(page.blocks[0])
    assert page.post().warnings
    page.post()
    assert page.shown()[:3] == [[*FIRST[0], "0 is wrong"], [], ["1 is wrong"]]


def test_a_block_that_was_deleted_since_is_passed_over(page, notion):
    page.post()
    notion.unshared.add(page.blocks[0])
    page.post("Better", wrong=(1, 2))
    assert page.shown()[2:] == SECOND[2:]


@pytest.mark.parametrize("capability", ["can_read_comments", "can_insert_comments"])
def test_a_missing_capability_is_named_and_nothing_is_posted(page, notion, capability):
    setattr(notion, capability, False)
    with pytest.raises(TrueliftError, match="Insert comments and Read comments"):
        page.post()
    assert not notion.comments


def test_long_text_is_split_within_the_limits_and_shrinks_again(page, notion):
    spans = [Span("😀" * 40_000), *(Span(f"**{n}** <b>\n", bold=n % 2 == 0) for n in range(250))]
    spans.append(Span("link", link="https://example.com/" + "x" * 2000))
    last = Comment("last", [Span("End")])
    post(page.document, [Comment("long", [Span("Short")]), last])
    post(page.document, [Comment("long", spans), last])
    texts = [text_of(comment).rpartition("\ntruelift")[0] for comment in notion.comments]
    assert "".join(texts) == "".join(span.text for span in spans) + "End"
    post(page.document, [Comment("long", [Span("Short")]), last])
    assert page.shown()[0] == ["Short", "End"]


def test_no_key_reaches_a_comment(page, notion):
    post(page.document, [Comment("summary", [Span(f"Quoted: {TOKEN}", link=f"https://example.com/{TOKEN}")])])
    assert page.shown()[0] == ["Quoted: ***"]
    assert TOKEN not in str(notion.comments)


def test_a_file_cannot_be_posted_on():
    with pytest.raises(TrueliftError, match="not a Notion page"):
        post(Document(name="readout.md", text=""), [])
