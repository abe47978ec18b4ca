"""Writes the figures of a complete run between the markers of the pages that show them."""

from __future__ import annotations

import platform
import re
from pathlib import Path

from matplotlib.figure import Figure

from conformance.results import machine
from conformance.scenarios.tools import versions

from . import tables
from .suite import SERIES


def write(results: tables.Results, checkout: Path) -> None:
    tools = ", ".join(versions())
    fill(
        checkout / "docs/performance.md",
        machine=f"{machine()}, on {_processor()}. {tools}.",
        **tables.every(results),
    )
    fill(checkout / "README.md", speed=tables.headline(results))
    _growth_plot(results).savefig(checkout / "docs/growth.png", dpi=110)


def fill(page: Path, **parts: str) -> None:
    text = page.read_text(encoding="utf-8")
    for name, content in parts.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        if start not in text or end not in text:
            raise ValueError(f"{page} has no {start} and {end}")
        text = f"{text.partition(start)[0]}{start}\n\n{content}\n\n{end}{text.partition(end)[2]}"
    page.write_text(text, encoding="utf-8")


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return named[1] if named else platform.processor()


def _growth_plot(results: tables.Results) -> Figure:
    figure = Figure((11, 5.2), layout="constrained")
    time, memory = figure.subplots(1, 2)
    for key, sizes in results.growth.items():
        timed = [each for each in sizes.values() if each.seconds and each.peak_bytes]
        inputs = [each.size for each in timed]
        time.loglog(inputs, [each.seconds for each in timed], "o-", label=SERIES[key].title)
        memory.loglog(inputs, [each.peak_bytes for each in timed], "o-")
    for axes, label in ((time, "seconds"), (memory, "peak bytes")):
        axes.set(xlabel="bytes of file and patch", ylabel=label)
        axes.grid(color="#e4e4e4")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
