"""The results of a run, and the tables that hold them against the targets."""

from __future__ import annotations

from dataclasses import dataclass, field

from tabulate import tabulate

from .contenders import BARE, BASELINE, DURABLE, FLOOR, OURS, RELEASED
from .suite import (
    LOADS,
    MOST_MEMORY,
    MOST_PER_TENFOLD,
    RACES,
    REFUSAL_GAIN,
    REFUSAL_SECONDS,
    REFUSALS,
    SERIES,
)
from .timing import Figure

_HEADLINE = (
    *("disk_unified", "unified_small", "unified_medium", "unified_large"),
    *("search_replace_medium", "v4a_medium", "edit_failed", "hundred_files"),
)


@dataclass
class Results:
    """For each key of the suite that ran, the figure of each entrant."""

    latency: dict[str, dict[str, Figure]] = field(default_factory=dict)
    growth: dict[str, dict[str, Figure]] = field(default_factory=dict)
    refusals: dict[str, dict[str, Figure]] = field(default_factory=dict)
    memory: dict[str, Figure] = field(default_factory=dict)

    @property
    def complete(self) -> bool:
        ran = self.latency.keys(), self.growth.keys(), self.refusals.keys(), self.memory.keys()
        return ran == (RACES.keys(), SERIES.keys(), REFUSALS.keys(), LOADS.keys())


def every(results: Results) -> dict[str, str]:
    """Each table, by the name of its place in the docs. It is empty if none of its rows ran."""
    return {table.__name__: table(results) for table in (latency, growth, refusals, memory)}


def latency(results: Results) -> str:
    rows = []
    for key, figures in results.latency.items():
        race, ours = RACES[key], figures[OURS]
        first = [race.title, _time(figures[FLOOR]) if FLOOR in figures else "", _time(ours)]
        for peer, target in race.targets.items():
            ratio = _ratio(figures[peer].seconds, ours.seconds)
            verdict = ""
            if target and ours.seconds and not ratio:
                verdict = "not compared"
            elif target:
                verdict = _verdict(bool(ratio and ratio >= target))
            wanted = f"{target:.2g}x" if target else ""
            if race.least and peer == BASELINE:
                wanted += f", at least {race.least:g}x"
                if ratio and target and ratio < target:
                    verdict += ": both" if ratio < race.least else f": {target:g}x only"
            rows.append([*first, peer, _time(figures[peer]), _times(ratio), wanted, verdict])
            first = [""] * 3
    return _table(rows, "Workload|Floor|purepatch|Peer|Peer's time|Our speed|Target|Result")


def growth(results: Results) -> str:
    rows = []
    for key, figures in results.growth.items():
        series, last = SERIES[key], None
        for size, figure in figures.items():
            step = _ratio(figure.seconds, last and last.seconds)
            memory_step = _ratio(figure.peak_bytes, last and last.peak_bytes)
            share = _ratio(figure.peak_bytes, figure.size)
            limits = {"time": (step, MOST_PER_TENFOLD), "memory": (memory_step, MOST_PER_TENFOLD)}
            limits = (limits if last else {}) | (
                {"peak": (share, MOST_MEMORY)} if series.exact else {}
            )
            missed = [name for name, (value, most) in limits.items() if not value or value > most]
            verdict = _verdict(not missed) + (f": {', '.join(missed)}" if missed else "")
            peak = f"{figure.peak_bytes / 1e6:,.3f} MB" if figure.peak_bytes else "not measured"
            case = ["" if last else series.title, f"{int(size):,} {series.unit}"]
            input_step = _times(_ratio(figure.size, last and last.size))
            cost = [_time(figure), _times(step), peak, _times(memory_step), _times(share)]
            rows.append([*case, input_step, *cost, verdict if limits else ""])
            last = figure
    return _table(rows, "Case|Size|Input step|Time|Time step|Peak|Peak step|Peak / input|Result")


def refusals(results: Results) -> str:
    rows = []
    for key, figures in results.refusals.items():
        ours, then = figures[OURS], figures.get(RELEASED)
        met = bool(ours.seconds and ours.seconds < REFUSAL_SECONDS)
        against = ["", "", "not compared" if REFUSALS[key].against_release else ""]
        if then and (gain := _ratio(then.seconds, ours.seconds)):
            against = [_time(then), _times(gain), _verdict(gain >= REFUSAL_GAIN)]
        rows.append([REFUSALS[key].title, _time(ours), _verdict(met), *against])
    headers = f"Refusal|Time|Under {REFUSAL_SECONDS * 1000:g} ms"
    return _table(rows, f"{headers}|First release|Our speed|At least {REFUSAL_GAIN}x")


def memory(results: Results) -> str:
    rows = []
    for key, figure in results.memory.items():
        share = _ratio(figure.peak_bytes, figure.size)
        peak = f"{figure.peak_bytes / 1e6:,.1f} MB" if figure.peak_bytes else figure.note
        met = _verdict(bool(share and share <= MOST_MEMORY))
        rows.append([LOADS[key].title, f"{figure.size / 1e6:,.1f} MB", peak, _times(share), met])
    return _table(rows, f"Workload|Input|Peak|Peak / input|At most {MOST_MEMORY}x")


def headline(results: Results) -> str:
    rows = []
    for key in _HEADLINE:
        figures = results.latency[key]
        peers = [name for name in RACES[key].targets if name not in (BARE, DURABLE)]
        peer = min(peers, key=lambda name: figures[name].seconds or float("inf"))
        ratio = _ratio(figures[peer].seconds, figures[OURS].seconds)
        name = "PyPI's `purepatch` (another author's)" if peer == BASELINE else peer
        rows.append([RACES[key].title, _time(figures[OURS]), name, _times(ratio)])
    return _table(rows, "Workload|Time|Fastest peer timed|Our speed")


def _ratio(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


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
