import os
from functools import cache, partial

import pytest

from tests import messy, warehouses

_OUTSIDE_SETTINGS = ("PG", "TRINO_", "SNOWFLAKE_", "NOTION_", "STATSIG_", "METABASE_")


def pytest_terminal_summary(terminalreporter):
    if _forbidden_skips(terminalreporter):
        terminalreporter.write_line("TRUELIFT_NO_SKIPS is set, so a skipped test is a failure.", red=True)


def pytest_sessionfinish(session):
    if _forbidden_skips(session.config.pluginmanager.get_plugin("terminalreporter")):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _forbidden_skips(reporter):
    return os.environ.get("TRUELIFT_NO_SKIPS") and reporter and reporter.stats.get("skipped")


@pytest.fixture(scope="session", autouse=True)
def _no_outside_settings(tmp_path_factory):
    """No driver may find the contributor's own logins, and Snowflake's may not probe for a cloud."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_OUTSIDE_SETTINGS)]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("drivers")
        patch.setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
        patch.setenv("SNOWFLAKE_HOME", str(home))
        patch.setenv("PGPASSFILE", str(home / "pgpass"))
        yield


@pytest.fixture(scope="session")
def snowflake_login():
    import fakesnow

    with fakesnow.server() as login:
        yield login


@pytest.fixture(scope="session")
def load(request):
    """`load(engine, tables, folder)` puts Arrow tables into an engine and returns its address."""

    def into(engine, tables, folder):
        loader = getattr(warehouses, f"load_{engine}")
        if engine == "snowflake":
            loader = partial(loader, login=request.getfixturevalue("snowflake_login"))
        return loader(tables, folder)

    return into


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A folder with the messy experiment's tables as files."""
    folder = tmp_path_factory.mktemp("shop")
    messy.write_files(folder)
    return folder


@pytest.fixture(scope="session")
def address_of(load, shop):
    """The address of an engine that holds the same tables."""
    return cache(lambda engine: load(engine, messy.tables(), shop))
