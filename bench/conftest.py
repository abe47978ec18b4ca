"""Collects the figures of a run and prints them. A complete run is published."""

from __future__ import annotations

import pytest

from . import publish, tables
from .contenders import CHECKOUT

_RESULTS = pytest.StashKey[tables.Results]()


@pytest.fixture
def results(request: pytest.FixtureRequest) -> tables.Results:
    return request.config.stash.setdefault(_RESULTS, tables.Results())


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    found = terminalreporter.config.stash.get(_RESULTS, tables.Results())
    for table in filter(
        None, (tables.latency(found), tables.growth(found), tables.refusals(found))
    ):
        terminalreporter.write_line(f"\n{table}")
    if found.complete:
        publish.write(found, CHECKOUT)
        terminalreporter.write_line("\nwrote docs/performance.md, its plot, and the README's table")
