"""Writes the figures of a complete run: reports/speed.md, its plot, and the README's table."""

from __future__ import annotations

import platform
import re
from pathlib import Path

from matplotlib.colors import TABLEAU_COLORS
from matplotlib.figure import Figure

from conformance.results import machine
from conformance.scenarios.tools import versions
from conformance.text import fill

from . import tables
from .suite import BATCH_RATE, MOST_MEMORY, MOST_PER_TENFOLD, REFUSAL_LINES, SERIES

_REPORT = """\
# Speed

`make bench` wrote this page. [Performance](../docs/performance.md) gives the method.

{machine}

## Latency

{latency}

## Growth

Ten times the input should cost at most {tenfold} times as much, in time and in memory. For exact
hunks, peak memory should stay within {most_memory} times the file and the patch. `--batch` should
repair {rate} rows a second on one core. Where the size is in lines, there is an edit for every
hundred.

![Time and peak memory against the size of the input, on logarithmic axes](growth.png)

{growth}

## Refusals

The file has {refusal_lines:,} lines, and the time includes building the message. Each figure is the
slowest of three samples.

{refusals}

## Memory

The peak is what `tracemalloc` sees during the call. The interpreter and the caller's own strings
come on top. Python stores a text with one emoji in it at four bytes a character.

{memory}
"""


def write(results: tables.Results, checkout: Path) -> None:
    tools = ", ".join(versions())
    report = _REPORT.format(
        machine=f"Measured on {machine()}, on {_processor()}, with {tools}.",
        tenfold=MOST_PER_TENFOLD,
        most_memory=MOST_MEMORY,
        rate=BATCH_RATE,
        refusal_lines=REFUSAL_LINES,
        **tables.every(results),
    )
    (checkout / "reports/speed.md").write_text(report, encoding="utf-8")
    _growth_plot(results).savefig(checkout / "reports/growth.png", dpi=110)
    fill(checkout / "README.md", "speed", tables.headline(results))


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return named[1] if named else platform.processor()


def _growth_plot(results: tables.Results) -> Figure:
    figure = Figure((11, 5.8), layout="constrained")
    time, memory = figure.subplots(1, 2)
    for axes in (time, memory):  # there are more lines than colours
        axes.set_prop_cycle(color=[*TABLEAU_COLORS] * 2, marker=[*"o" * 10, *"s" * 10])
    for key, sizes in results.growth.items():
        if not (timed := [each for each in sizes.values() if each.seconds and each.peak_bytes]):
            continue
        inputs = [each.size for each in timed]
        time.loglog(inputs, [each.seconds for each in timed], label=SERIES[key].title)
        memory.loglog(inputs, [each.peak_bytes for each in timed])
    for axes, label in ((time, "seconds"), (memory, "peak bytes")):
        axes.set(xlabel="bytes of file and patch", ylabel=label)
        axes.grid(color="#e4e4e4")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
