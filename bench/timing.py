"""Checks each entrant's output, then times all of them in turn, round after round.

The entrants are workers of the harness, under its runner.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean, median
from time import perf_counter
from typing import Any

from conformance import runner
from conformance.patchers.builtin import PEER_ENVIRONMENT
from conformance.patchers.channel import Broken
from conformance.patchers.worker import Worker
from conformance.scratch import Scratch, scratch_with

from .contenders import Contender
from .worker import fingerprint
from .workloads import Sample

TIMEOUT = 10  # seconds for one call
_LOAD_TIMEOUT = _TRACED_TIMEOUT = 60
_TURN_SECONDS = 0.01  # a quick call repeats for about this long in each round
_RACE_SECONDS = 1.5
_LONG_SECONDS = 2  # a call this long evens out its own noise, and is timed once
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 41
_SCRIPT = Path(__file__).with_name("worker.py")
_ENVIRONMENT = PEER_ENVIRONMENT | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_FLOORS = ("count", "copy and rename", "empty interpreter")


@dataclass
class Figure:
    """What is kept of an entrant. Without `seconds`, the note says why it was not timed."""

    size: float  # of a sample's files and patch, in bytes
    seconds: float | None = None
    peak_bytes: float | None = None
    note: str = ""
    rounds: list[float] = field(default_factory=list)


@dataclass
class Entrant:
    who: Contender
    samples: Sequence[Sample]
    ours: bool  # a wrong outcome is a failure, where a peer's is a note
    timeout: float = TIMEOUT


@dataclass
class _Lane:
    entrant: Entrant
    worker: Worker
    scratch: Scratch
    figure: Figure
    skipped: set[int]  # the samples at which some peer fails, on which none of the race is timed
    repeats: int = 1
    turn_seconds: float = 0.0

    def ask(self, measure: str, timeout: float = TIMEOUT) -> Any:
        request = {"root": self.scratch.root, "input": self.scratch.input, "measure": measure}
        timeout *= len(self.entrant.samples)
        reply = self.worker.ask(
            request | {"repeats": self.repeats, "skipped": [*self.skipped]}, timeout
        )
        if reply["status"] != "applied":
            raise Broken(reply["message"])
        return reply["value"]


def race(entrants: dict[str, Entrant]) -> dict[str, Figure]:
    """The median of each entrant. One process at a time runs, so none disturbs another."""
    return runner.spread(_race, [entrants], jobs=1)[0]


def weigh(entrants: Sequence[Entrant]) -> list[Figure]:
    """The peak memory of each entrant, which is the same however many run at once."""

    def weigh_one(entrant: Entrant) -> Figure:
        with _lane(entrant, set()) as lane:
            try:
                _check(lane, _TRACED_TIMEOUT)  # this also gets a first call's imports done
                lane.figure.peak_bytes = lane.ask("peak", _TRACED_TIMEOUT)
            except TimeoutError:
                lane.figure.note = f"over {_TRACED_TIMEOUT} s"
            return lane.figure

    return runner.spread(weigh_one, entrants, os.cpu_count() or 1)


@contextmanager
def _lane(entrant: Entrant, skipped: set[int]) -> Iterator[_Lane]:
    who, samples = entrant.who, entrant.samples
    load = who.call, who.argv, [vars(sample) | {"after": None} for sample in samples]
    argv = tuple(map(str, (who.python, "-I", _SCRIPT, *who.import_from)))
    with (
        scratch_with({}, json.dumps(load).encode()) as scratch,
        closing(Worker(who.call, argv=argv, env=_ENVIRONMENT)) as worker,
    ):
        size = sum(sample.size for sample in samples) / len(samples)
        yield _Lane(entrant, worker, scratch, Figure(size), skipped)


def _race(entrants: dict[str, Entrant]) -> dict[str, Figure]:
    with ExitStack() as stack:
        skipped: set[int] = set()
        lanes = {name: stack.enter_context(_lane(each, skipped)) for name, each in entrants.items()}
        fit = [lane for lane in lanes.values() if _qualifies(lane)]
        if quick := [lane for lane in fit if not lane.figure.rounds]:
            affordable = int(_RACE_SECONDS / sum(lane.turn_seconds for lane in quick))
            rng = Random(0)
            for _ in range(min(max(affordable, _FEWEST_ROUNDS), _MOST_ROUNDS)):
                for lane in rng.sample(quick, len(quick)):  # so none always follows the same one
                    # The check showed that it ends, so only a hang should stop it now.
                    lane.figure.rounds.append(lane.ask("time", 5 * TIMEOUT))
        for lane in fit:
            lane.figure.seconds = median(lane.figure.rounds)
    return {name: lane.figure for name, lane in lanes.items()}


def _qualifies(lane: _Lane) -> bool:
    """Checks the outcomes, and works out how many calls fill a turn."""
    try:
        if (seconds := _check(lane, lane.entrant.timeout)) > _LONG_SECONDS:
            lane.figure.rounds.append(seconds)
            return True
        once = seconds * len(lane.entrant.samples)
        if seconds < 0.2:  # much of that may have been a first call's cost
            started = perf_counter()
            lane.ask("time")
            once = perf_counter() - started
    except TimeoutError:
        lane.figure.note = f"over {lane.entrant.timeout:g} s"
        return False
    except Broken as error:
        if lane.entrant.ours:
            raise
        lane.figure.note = f"fails with {str(error).partition(':')[0]}"
        return False
    lane.repeats = max(1, int(_TURN_SECONDS / once))
    lane.turn_seconds = once * lane.repeats
    return True


def _check(lane: _Lane, timeout: float) -> float:
    """Runs each sample once, and gives the mean time."""
    lane.ask("nothing", _LOAD_TIMEOUT)
    entrant = lane.entrant
    runs = lane.ask("outcomes", timeout)
    meant = [fingerprint(s.after or s.failed_hunks or s.closest_line) for s in entrant.samples]
    if entrant.who.call in (*_FLOORS, "import"):
        meant = [outcome for _, outcome in runs]
    failed = [n for n, (seconds, _) in enumerate(runs) if seconds is None]
    wrong = [n for n, (_, outcome) in enumerate(runs) if outcome != meant[n] and n not in failed]
    notes = []
    if failed:
        error = runs[failed[0]][1]
        if entrant.ours or len(lane.skipped.union(failed, wrong)) == len(runs):
            raise Broken(error)
        lane.skipped.update(failed, wrong)
        notes.append(f"fails {len(failed)} of {len(runs)} with {error.partition(':')[0]}")
    if wrong:  # a peer is still timed: to leave it out would spare us the comparison
        fault = "wrong output" if entrant.samples[0].after else "names another line"
        if entrant.ours:
            raise Broken(f"{fault}: {runs[wrong[0]][1]!r:.200}, not {meant[wrong[0]]!r:.200}")
        notes.append(f"{fault} in {len(wrong)} of {len(runs)}")
    lane.figure.note = "; ".join(notes)
    return fmean(seconds for seconds, _ in runs if seconds is not None)
