"""A write-up from a file: Markdown, plain text, Word, a Jupyter notebook, or one of Notion's exports."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import ParseError

from truelift.claims.documents import unread
from truelift.claims.documents.html_pages import page_as_document
from truelift.claims.documents.word_files import word_as_html
from truelift.claims.records import Document
from truelift.documents import read_json
from truelift.errors import TrueliftError, listing
from truelift.files import expanded

MAX_BYTES = 10_000_000
MAX_EXPORT_BYTES = 200_000_000  # an export holds the page's images too
_PAGES = (".md", ".markdown", ".txt", ".html", ".htm")
_OTHER_FORMATS = (".pdf", ".doc", ".odt", ".rtf", ".pptx", ".pages")
_PAGE_ID = re.compile(r" [0-9a-f]{32}$")
_PASTED_IMAGE = re.compile(r"(?<=data:image/)[\w.+-]+;base64,[\w+/=]+")
_MOST_PARTS = 20
_MAX_WORD_BYTES = 30_000_000  # unzipped, and mostly markup
_UNZIPPING = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def read_document(path: str | Path) -> Document:
    """For Markdown and plain text, the document's lines are the file's."""
    file = expanded(path)
    suffix = file.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise TrueliftError(f"{file} is a {suffix} file. Export it as Markdown, .docx, HTML or plain text.")
    if "\n" in str(path) and not os.path.lexists(file):
        raise TrueliftError("The document is a text, where a path is wanted. Save it in a file, and pass that.")
    try:
        if suffix == ".zip":
            return _from_export(file)
        if suffix == ".docx":
            return _from_word(file)
        if suffix == ".ipynb":
            return _from_notebook(file)
        with file.open("rb") as opened:
            return _document(file.name, _within(opened.read(MAX_BYTES + 1), MAX_BYTES, file))
    except FileNotFoundError:
        raise TrueliftError(f"{file} does not exist. Check the path.") from None
    except OSError as error:
        raise TrueliftError(f"Cannot read {file}: {error.strerror}.") from None


def _within(content: bytes, limit: int, name: object) -> bytes:
    if len(content) > limit:
        raise TrueliftError(f"{name} is larger than the limit of {limit:,} bytes. Check the path.")
    return content


def _document(name: str, content: bytes) -> Document:
    text, path = _decoded(name, content), PurePosixPath(name)
    name = _PAGE_ID.sub("", path.stem) + path.suffix
    if path.suffix.lower() in (".html", ".htm"):
        return page_as_document(name, text)
    return _from_markdown(name, text)


def _from_markdown(name: str, text: str) -> Document:
    """Without the bytes of pasted images, which would read as figures and count towards the limit on length."""
    text = _PASTED_IMAGE.sub("", text)
    return Document(name=name, text=text, gaps=unread.told(unread.in_markdown(text)))


def _decoded(name: str, content: bytes) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeError:
        raise TrueliftError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise TrueliftError(f"{name} is not text. Export it as Markdown, HTML or plain text.")
    return text


def _from_word(file: Path) -> Document:
    try:
        with zipfile.ZipFile(file) as archive:
            html = word_as_html(_member(archive, "word/document.xml", _MAX_WORD_BYTES))
    except (*_UNZIPPING, ParseError, LookupError, ValueError):
        raise TrueliftError(f"{file} cannot be read as a Word file. Save it again, with no password.") from None
    return page_as_document(file.name, html)


def _from_notebook(file: Path) -> Document:
    """Its Markdown cells."""
    try:
        cells = read_json(file, max_bytes=MAX_EXPORT_BYTES)["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    except (KeyError, TypeError):
        raise TrueliftError(f"{file} is not a Jupyter notebook. Save it again, or export it as Markdown.") from None
    return _from_markdown(file.name, "\n\n".join(texts))


def _from_export(file: Path) -> Document:
    """The exported page is the one nearest the top; its subpages lie in a folder beside it."""
    try:
        with zipfile.ZipFile(file) as archive:
            pages = list(_pages(archive, may_nest=True))
            if not pages:
                raise TrueliftError(f"{file} holds no Markdown or HTML page. Export the page as one of those.")
            top = min(len(path.parts) for path, _, _ in pages)
            (path, holder, entry), *rivals = nearest = [page for page in pages if len(page[0].parts) == top]
            if rivals:
                names = listing(page[0].name for page in nearest)
                raise TrueliftError(f"{file} holds several pages: {names}. Unzip it and pass one.")
            return _document(path.name, _member(holder, entry, MAX_BYTES))
    except _UNZIPPING as error:
        raise TrueliftError(f"{file} cannot be unzipped ({error}). Export the page again.") from None


def _pages(archive: zipfile.ZipFile, *, may_nest: bool) -> Iterator[tuple[PurePosixPath, zipfile.ZipFile, str]]:
    paths = {name: PurePosixPath(name) for name in archive.namelist() if not name.startswith("__MACOSX/")}
    pages = [(path, archive, name) for name, path in paths.items() if path.suffix.lower() in _PAGES]
    yield from pages
    parts = [name for name, path in paths.items() if path.suffix.lower() == ".zip" and may_nest and not pages]
    for name in parts[:_MOST_PARTS]:
        inner = zipfile.ZipFile(io.BytesIO(_member(archive, name, MAX_EXPORT_BYTES // len(parts))))
        yield from _pages(inner, may_nest=False)


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    with archive.open(name) as member:
        return _within(member.read(limit + 1), limit, name)
