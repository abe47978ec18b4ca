"""Collects the figures of a run and prints them. A complete run is published."""

from __future__ import annotations

from collections.abc import Iterator

import pytest

from conformance.signals import stoppable

from . import publish, tables
from .contenders import CHECKOUT, unpacked

_RESULTS = pytest.StashKey[tables.Results]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--base", metavar="REV", help="fail on a row that is slower than at REV")


def pytest_configure(config: pytest.Config) -> None:
    if revision := config.getoption("base"):
        try:
            unpacked(revision)
        except ValueError as error:
            raise pytest.UsageError(str(error)) from None


@pytest.fixture(autouse=True, scope="session")
def _tidy_on_sigterm() -> Iterator[None]:
    with stoppable():
        yield


@pytest.fixture
def results(request: pytest.FixtureRequest) -> tables.Results:
    return request.config.stash.setdefault(_RESULTS, tables.Results())


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    found = terminalreporter.config.stash.get(_RESULTS, tables.Results())
    for table in filter(None, [*tables.every(found).values(), tables.against_base(found)]):
        terminalreporter.write_line(f"\n{table}")
    if found.complete:
        publish.write(found, CHECKOUT)
        terminalreporter.write_line("\nwrote reports/speed.md, its plot, and the README's table")
