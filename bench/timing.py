"""Checks each entrant's output, then times all of them in turn, round after round."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from random import Random
from statistics import median
from time import perf_counter
from typing import Any

from .contenders import CallFailed, Contender, Worker
from .workloads import Sample

TIMEOUT = 10  # seconds for one call
_TRACED_TIMEOUT = 30
_TURN_SECONDS = 0.01  # a quick call repeats for about this long in each round
_RACE_SECONDS = 4
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 41


class Stopwatch:
    """pytest-benchmark's timer. It advances by what a worker measured, so no IPC is in it."""

    now = 0.0

    @classmethod
    def read(cls) -> float:
        return cls.now


@dataclass
class Figure:
    """What is kept of an entrant. Without `seconds`, the note says why it was not timed."""

    size: float  # of a sample's files and patch, in bytes
    seconds: float | None = None
    rounds: int = 0
    peak_bytes: float | None = None
    note: str = ""


@dataclass
class Entrant:
    who: Contender
    samples: Sequence[Sample]
    ours: bool  # a wrong outcome is a failure, where a peer's is a note


@dataclass
class _Lane:
    worker: Worker
    figure: Figure
    timeout: float
    repeats: int = 1
    turn_seconds: float = 0.0
    times: list[float] = field(default_factory=list)

    def take_turn(self) -> float:
        # The check showed that it ends, so only a hang should stop it now.
        self.times.append(self.worker.ask(self.repeats, 5 * self.timeout))
        return self.times[-1]


def race(benchmark: Any, entrants: dict[str, Entrant], memory: bool = False) -> dict[str, Figure]:
    """The median of each entrant. pytest-benchmark's own row is that of the slowest of ours."""
    figures, lanes = {}, {}
    with ExitStack() as stack:
        for name, entrant in entrants.items():
            samples = entrant.samples
            figure = figures[name] = Figure(sum(sample.size for sample in samples) / len(samples))
            lane = _Lane(Worker(entrant.who, samples), figure, TIMEOUT * len(samples))
            stack.callback(lane.worker.close)
            lane.worker.load()
            try:
                _qualify(lane, entrant)
                lanes[name] = lane
            except TimeoutError:
                figure.note = f"over {TIMEOUT} s"
            except CallFailed as error:
                if entrant.ours:
                    raise AssertionError(f"{name}: {error}") from None
                figure.note = str(error).partition(":")[0]
        ours = [lane for name, lane in lanes.items() if entrants[name].ours]
        if lanes:
            watched = max(ours or lanes.values(), key=lambda lane: lane.turn_seconds / lane.repeats)
            _run_rounds(benchmark if ours else None, list(lanes.values()), watched)
        for lane in lanes.values():
            lane.figure.seconds, lane.figure.rounds = median(lane.times), len(lane.times)
            if memory:
                with suppress(TimeoutError):
                    lane.figure.peak_bytes = lane.worker.ask("peak", _TRACED_TIMEOUT)
    return figures


def _qualify(lane: _Lane, entrant: Entrant) -> None:
    """Checks the outcomes, and works out how many calls fill a turn."""
    outcomes = lane.worker.ask("check", lane.timeout)
    if entrant.who.call not in ("count", "import", "empty interpreter"):
        expected = [s.after or s.failed_hunks or s.closest_line for s in entrant.samples]
        wrong = [(a, b) for a, b in zip(outcomes, expected, strict=True) if a != b]
        if wrong and entrant.ours:
            after = entrant.samples[0].after
            raise CallFailed("wrong output" if after else f"(reported, intended) differ: {wrong}")
        if wrong:  # a peer is still timed: to leave it out would spare us the comparison
            fault = "wrong output" if entrant.samples[0].after else "names another line"
            lane.figure.note = f"{fault} in {len(wrong)} of {len(expected)}"
    started = perf_counter()
    lane.worker.ask(1, lane.timeout)
    once = perf_counter() - started
    lane.repeats = max(1, int(_TURN_SECONDS / once))
    lane.turn_seconds = once * lane.repeats


def _run_rounds(benchmark: Any, lanes: list[_Lane], watched: _Lane) -> None:
    affordable = int(_RACE_SECONDS / sum(lane.turn_seconds for lane in lanes))
    rounds = min(max(affordable, _FEWEST_ROUNDS), _MOST_ROUNDS)
    rng = Random(0)

    def one_round() -> None:
        for lane in rng.sample(lanes, len(lanes)):  # so that none always follows the same one
            lane.take_turn()
        Stopwatch.now += watched.times[-1]

    if benchmark:
        benchmark.pedantic(one_round, rounds=rounds)
    else:
        for _ in range(rounds):
            one_round()
