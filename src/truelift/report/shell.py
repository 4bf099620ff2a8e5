"""The HTML shell of every report: one file, with its styles and scripts inside, that makes no request."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from truelift import display, wording
from truelift.version import __version__

TEMPLATES = Path(__file__).with_name("templates")


def page(template: str, **values: object) -> str:
    """Fill a template that extends shell.html. Every value is escaped."""
    return _environment().get_template(template).render(values, plotly=Markup(get_plotlyjs()), version=__version__)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(display=display, wording=wording)
    return environment
