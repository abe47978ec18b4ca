"""Collects the figures of a run and prints them."""

from __future__ import annotations

import pytest

from . import tables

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
