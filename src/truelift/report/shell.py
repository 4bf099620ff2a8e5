"""The HTML shell of every report: one file, with its styles and scripts inside, that makes no request."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup, escape

from truelift import display, wording
from truelift.templating import environment_for
from truelift.version import __version__

TEMPLATES = Path(__file__).with_name("templates")


def page(template: str, *, with_charts: bool = True, **values: object) -> str:
    """Fill a template that extends shell.html. Every value is escaped."""
    return str(fragment(template, plotly=_plotly_script() if with_charts else "", version=__version__, **values))


def fragment(template: str, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = environment_for(TEMPLATES, "pages")
    environment.globals.update(display=display, wording=wording)
    environment.filters["with_code"] = _with_code
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _plotly_script() -> Markup:
    """Read from Plotly's package without importing it, which would take longer than drawing the page."""
    package = find_spec("plotly")
    assert package and package.origin
    return Markup((Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8"))


def _with_code(message: str) -> Markup:
    """A message with the `options` that it names set as code."""
    return Markup(re.sub(r"`([\w .:-]+)`", r"<code>\1</code>", str(escape(message))))
