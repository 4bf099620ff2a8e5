import io
import json
import zipfile

import pytest

from truelift import TrueliftError
from truelift.claims.documents.files import MAX_BYTES, read_document
from truelift.claims.documents.passages import passages

PAGE_ID = "1f2a77c041d380aa9c11d40e5b6a2c19"
BLOCK = "1f2a77c0-41d3-80aa-9c11-d40e5b6a2c19"
HTML = f"""<html><head><title>No</title><style>p {{ width: 90% }}</style></head><body><article class="page">
<header><h1 class="page-title">Checkout</h1>
<table class="properties"><tr><th>Owner</th><td>Growth</td></tr></table></header>
<nav class="table_of_contents"><div>Orders</div></nav><h2>Orders</h2>
<p id="{BLOCK}">Up <strong>4</strong>% <del>9%</del>(p &lt; 0.01) * 2</p>
<ul><li>Phones<ul><li>flat</li></ul></li></ul><pre class="code">select 5</pre>
<table class="simple-table"><tr><th></th><th>Lift</th></tr><tr><td>a | b<td><p>+4%</p></table></article>"""


def _zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def _read(folder, name, content):
    (folder / name).write_bytes(content)
    return read_document(folder / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_text_keeps_its_lines(tmp_path, encoding):
    assert _read(tmp_path, "a.txt", "Up 4%\r\n\r\n−2%".encode(encoding)).text == "Up 4%\n\n−2%"


def test_an_html_export_reads_as_its_page(tmp_path):
    document = _read(tmp_path, "a.html", HTML.encode())
    found = passages(document.text)
    texts = ["Checkout", "Owner: Growth", "Orders", "Up 4% (p < 0.01) * 2", "Phones", "flat", "a | b", "+4%"]
    assert [passage.text for passage in found] == texts
    assert (found[5].parents, found[-1].column, document.blocks[found[3].line]) == (("Phones",), "Lift", BLOCK)


def test_a_word_file_reads_as_it_shows_with_its_changes_accepted(tmp_path):
    def paragraph(text, settings=""):
        return f"<w:p><w:pPr>{settings}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"

    def row(*cells):
        spans = (f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr>{paragraph(text)}</w:tc>' for text, span in cells)
        return f"<w:tr>{''.join(spans)}</w:tr>"

    body = [
        paragraph("Orders", '<w:pStyle w:val="Heading2"/>'),
        "<w:p><w:r><w:t>Up </w:t></w:r><w:del><w:r><w:delText>9</w:delText></w:r></w:del>",
        "<w:r><w:rPr><w:strike/></w:rPr><w:t>7</w:t></w:r><w:ins><w:r><w:t>4</w:t></w:r></w:ins>",
        "<w:r><w:t>% (p &lt; 0.01)</w:t></w:r></w:p>",
        paragraph("Phones", '<w:numPr><w:ilvl w:val="0"/></w:numPr>'),
        paragraph("flat", '<w:numPr><w:ilvl w:val="1"/></w:numPr>'),
        f"<w:tbl>{row(('Metric', 1), ('Control', 1), ('Lift', 1))}{row(('Orders', 2), ('+4%', 1))}</w:tbl>",
    ]
    xml = f'<w:document xmlns:w="urn:w"><w:body>{"".join(body)}</w:body></w:document>'
    found = passages(_read(tmp_path, "a.docx", _zipped({"word/document.xml": xml})).text)
    assert [passage.text for passage in found[:4]] == ["Orders", "Up 4% (p < 0.01)", "Phones", "flat"]
    assert (found[0].kind, found[3].parents) == ("heading", ("Phones",))
    assert (found[-1].text, found[-1].column) == ("+4%", "Lift")


def test_a_notebook_reads_as_its_markdown_cells(tmp_path):
    cells = [("markdown", ["# Orders\n", "Up 4%"]), ("code", ["x = 5"]), ("markdown", "Ship.")]
    notebook = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    assert _read(tmp_path, "a.ipynb", notebook.encode()).text == "# Orders\nUp 4%\n\nShip."


_PICTURED = {
    "a.md": "![Lift](a%20b/Screenshot%20(2)%2012.png)",
    "by-reference.md": f"![Lift][one]\n\n[one]: <data:image/png;base64,{'+5/' * 400_000}>",
    "tag.md": '<img src="a.png" alt="Lift" width="50%">',
    "a.html": '<img class="page-cover-image" src="a"><svg aria-hidden="true"></svg><img alt="Lift" src="a.png">',
    "a.zip": _zipped({f"Test {PAGE_ID}.md": "![Lift](Test/a.png)", "Test/a.png": ""}),
    "a.docx": _zipped({"word/document.xml": '<p><r><drawing><docPr id="1" descr="Lift"/></drawing></r></p>'}),
    "a.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": "![Lift](attachment:a.png)"}]}),
}


@pytest.mark.parametrize("name", _PICTURED)
def test_an_image_is_named_as_unread_and_gives_no_figure(tmp_path, name):
    content = _PICTURED[name]
    document = _read(tmp_path, name, content if isinstance(content, bytes) else content.encode())
    assert document.gaps == ["1 image ('Lift') was not read, so no figure there was checked."]
    assert not any(character.isdigit() for passage in passages(document.text) for character in passage.text)


def test_an_image_that_does_not_show_is_not_named(tmp_path):
    text = "<!-- ![a](a.png) -->\n\n```markdown\n![b](b.png)\n```\n\nIt rose! [See](c.png) \\![d](d.png)"
    assert _read(tmp_path, "a.md", text.encode()).gaps == []


def test_the_page_of_a_zip_in_a_zip_is_the_one_at_the_top(tmp_path):
    inner = _zipped({"Export/Test/Notes.md": "no", f"Export/Test {PAGE_ID}.md": "# Test", "Export/Test/a.png": ""})
    document = _read(tmp_path, "a.zip", _zipped({"Export-Part-1.zip": inner}))
    assert (document.name, document.text) == ("Test.md", "# Test")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", "café".encode("latin-1"), "not UTF-8"),
        ("a.md", "Up 4%".encode("utf-16"), "Save it as UTF-8"),
        ("a.md", b"\0\1", "is not text"),
        ("a.pdf", b"%PDF", "Export it as Markdown"),
        ("a.docx", b"text", "cannot be read as a Word file"),
        ("a.docx", _zipped({"word/document.xml": "<a>"}), "cannot be read as a Word file"),
        ("a.docx", _zipped({"word/document.xml": "<a>" * 5000 + "</a>" * 5000}), "cannot be read as a Word file"),
        ("a.ipynb", b'{"cells": [1]}', "not a Jupyter notebook"),
        ("a.zip", b"text", "cannot be unzipped"),
        ("a.zip", _zipped({"a.csv": ""}), "no Markdown or HTML page"),
        ("a.zip", _zipped({"a.md": "", "b.md": ""}), "several pages: 'a.md', 'b.md'"),
        ("a.zip", _zipped({"a.md": " " * (MAX_BYTES + 1)}), "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, message):
    with pytest.raises(TrueliftError, match=message):
        _read(tmp_path, name, content)
