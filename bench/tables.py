"""The results of a run, and the tables that hold them against the targets."""

from __future__ import annotations

from dataclasses import dataclass, field

from tabulate import tabulate

from .base import Comparison
from .contenders import BARE, BASELINE, DURABLE, FLOOR, OURS
from .suite import (
    LOADS,
    MOST_MEMORY,
    MOST_PER_TENFOLD,
    RACES,
    REFUSAL_SECONDS,
    REFUSALS,
    SERIES,
)
from .timing import Figure

_HEADLINE = ("unified_medium", "search_replace_medium", "v4a_medium", "edit_exact", "disk_unified")


@dataclass
class Results:
    """For each key of the suite that ran, the figure of each entrant."""

    latency: dict[str, dict[str, Figure]] = field(default_factory=dict)
    growth: dict[str, dict[str, Figure]] = field(default_factory=dict)
    refusals: dict[str, Figure] = field(default_factory=dict)
    memory: dict[str, Figure] = field(default_factory=dict)
    base: dict[str, Comparison] = field(default_factory=dict)  # by title; never published

    @property
    def complete(self) -> bool:
        ran = self.latency.keys(), self.growth.keys(), self.refusals.keys(), self.memory.keys()
        return ran == (RACES.keys(), SERIES.keys(), REFUSALS.keys(), LOADS.keys())


def every(results: Results) -> dict[str, str]:
    """Each table, by the name of its place in the report. It is empty if none of its rows ran."""
    return {table.__name__: table(results) for table in (latency, growth, refusals, memory)}


def latency(results: Results) -> str:
    rows = []
    for key, figures in results.latency.items():
        race, ours = RACES[key], figures[OURS]
        first = [race.title, _time(figures[FLOOR]) if FLOOR in figures else "", _time(ours)]
        if most := race.most_seconds:
            met = _verdict(bool(ours.seconds and ours.seconds <= most))
            rows.append([*first, "", "", "", f"{most * 1000:g} ms", met])
            first = [""] * 3
        for peer, target in race.targets.items():
            ratio = _ratio(figures[peer].seconds, ours.seconds)
            verdict = _verdict(bool(ratio and ratio >= target)) if target else ""
            if target and ours.seconds and not ratio:
                verdict = "not compared"
            rows.append(
                [*first, peer, _time(figures[peer]), _speed(ratio), _speed(target), verdict]
            )
            first = [""] * 3
    return _table(rows, "Workload|Floor|Time|Peer|Peer's time|purepatch|Target|Result")


def growth(results: Results) -> str:
    rows = []
    for key, figures in results.growth.items():
        series, last = SERIES[key], None
        for size, figure in figures.items():
            step = _ratio(figure.seconds, last and last.seconds)
            memory_step = _ratio(figure.peak_bytes, last and last.peak_bytes)
            share = _ratio(figure.peak_bytes, figure.size)
            rate = _ratio(int(size), figure.seconds)
            is_met = {}
            if last:
                is_met["time"] = step and step <= MOST_PER_TENFOLD
            if series.least_per_second:
                is_met["rate"] = rate and rate >= series.least_per_second
            elif last:
                is_met["memory"] = memory_step and memory_step <= MOST_PER_TENFOLD
            if series.exact:
                is_met["peak"] = share and share <= MOST_MEMORY
            missed = [name for name in is_met if not is_met[name]]
            verdict = _verdict(not missed) + (f": {', '.join(missed)}" if missed else "")
            peak = f"{figure.peak_bytes / 1e6:,.3f} MB" if figure.peak_bytes else "not measured"
            case = ["" if last else series.title, f"{int(size):,} {series.unit}"]
            input_step = _times(_ratio(figure.size, last and last.size))
            time = _time(figure)
            if series.least_per_second and rate:
                time += f" ({rate:,.0f} {series.unit} a second)"
            cost = [time, _times(step), peak, _times(memory_step), _times(share)]
            rows.append([*case, input_step, *cost, verdict if is_met else ""])
            last = figure
    return _table(rows, "Case|Size|Input step|Time|Time step|Peak|Peak step|Peak / input|Result")


def refusals(results: Results) -> str:
    rows = []
    for key, figure in results.refusals.items():
        met = bool(figure.seconds and figure.seconds < REFUSAL_SECONDS)
        rows.append([REFUSALS[key].title, _time(figure), _verdict(met)])
    return _table(rows, f"Refusal|Time|Under {REFUSAL_SECONDS * 1000:g} ms")


def memory(results: Results) -> str:
    rows = []
    for key, figure in results.memory.items():
        share = _ratio(figure.peak_bytes, figure.size)
        peak = f"{figure.peak_bytes / 1e6:,.1f} MB" if figure.peak_bytes else figure.note
        met = _verdict(bool(share and share <= MOST_MEMORY))
        rows.append([LOADS[key].title, f"{figure.size / 1e6:,.1f} MB", peak, _times(share), met])
    return _table(rows, f"Workload|Input|Peak|Peak / input|At most {MOST_MEMORY}x")


def against_base(results: Results) -> str:
    rows = [
        [title, row.verdict, "**SLOWER**" if row.is_slower else "ok" if row.ratios else ""]
        for title, row in results.base.items()
    ]
    return _table(rows, "Workload|Against the base|Result")


def headline(results: Results) -> str:
    rows = []
    for key in _HEADLINE:
        figures = results.latency[key]
        peers = [name for name in RACES[key].targets if name not in (BARE, DURABLE)]
        peer = min(peers, key=lambda name: figures[name].seconds or float("inf"))
        ratio = _ratio(figures[peer].seconds, figures[OURS].seconds)
        name = "PyPI's `purepatch` (another author's)" if peer == BASELINE else peer
        rows.append([RACES[key].title, _time(figures[OURS]), name, _speed(ratio)])
    return _table(rows, "Workload|Time|Fastest peer timed|Beside it, purepatch")


def _ratio(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


def _speed(ratio: float | None) -> str:
    """A peer's time over ours, in words that say which way is faster."""
    if ratio is None:
        return ""
    factor = max(ratio, 1 / ratio)
    times = f"{factor:,.{1 if factor < 10 else 0}f}".removesuffix(".0")
    if times == "1":
        return "is as fast"
    return f"is {times} times as fast" if ratio > 1 else f"takes {times} times as long"


def _times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:,.{2 if ratio < 10 else 1 if ratio < 100 else 0}f}x"


def _time(figure: Figure) -> str:
    if figure.seconds is None:
        return figure.note
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next((pair for pair in units if figure.seconds >= 0.9995 * pair[0]), units[-1])
    return f"{figure.seconds / scale:.3g} {unit}" + (f" ({figure.note})" if figure.note else "")


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _table(rows: list[list[str]], headers: str) -> str:
    return tabulate(rows, headers.split("|"), "github", disable_numparse=True) if rows else ""
