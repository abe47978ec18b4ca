"""The benchmarks. A wrong outcome fails one, as does losing time against --base.

A missed target is only reported.
"""

import pytest

from conformance.environments import PeerAbsent

from .base import Comparison, race_beside
from .contenders import AS_A_DIFF, FLOOR, OURS, contender
from .suite import LOADS, RACES, REFUSAL_LINES, REFUSALS, SERIES
from .timing import TIMEOUT, Entrant, Figure, race, weigh


class Stopwatch:
    """pytest-benchmark's timer. It advances by what a worker measured, so no IPC is in it."""

    now = 0.0

    @classmethod
    def read(cls):
        return cls.now

    @classmethod
    def replay(cls, benchmark, figures):
        """Gives pytest-benchmark the rounds of the slowest figure, to show, save and compare."""
        rounds = max(figures, key=lambda figure: figure.seconds or 0).rounds
        remaining = iter(rounds)

        def one_round():
            cls.now += next(remaining)

        if rounds:
            benchmark.pedantic(one_round, rounds=len(rounds))


def fail_if_slower(base):
    if base.is_slower:
        pytest.fail(base.verdict, pytrace=False)


@pytest.fixture
def timed(request, results):
    """Races the entrants, and the base revision beside the one that is named."""
    revision = request.config.getoption("base")

    def run(title, entrants, ours):
        if not revision:
            return race(entrants), Comparison()
        figures, results.base[title] = race_beside(revision, entrants, ours)
        return figures, results.base[title]

    return run


@pytest.mark.benchmark(group="latency", timer=Stopwatch.read)
@pytest.mark.parametrize("key", RACES)
def test_latency(benchmark, results, timed, key):
    spec = RACES[key]
    samples = [spec.sample(seed) for seed in spec.seeds]
    diffs = [spec.as_a_diff(seed) for seed in spec.seeds] if spec.as_a_diff else []
    entrants, absent = {}, {}
    for name in (OURS, *spec.targets, *[FLOOR] * (spec.call not in ("import", "first call"))):
        who, given = name.removesuffix(AS_A_DIFF), diffs if name.endswith(AS_A_DIFF) else samples
        try:
            entrants[name] = Entrant(contender(who, spec.call, given[0].format), given, who == OURS)
        except PeerAbsent as error:
            absent[name] = Figure(0, note=str(error))
    figures, base = timed(spec.title, entrants, OURS)
    results.latency[key] = figures | absent
    Stopwatch.replay(benchmark, [figures[OURS]])
    fail_if_slower(base)


@pytest.mark.benchmark(group="growth, at the largest size", timer=Stopwatch.read)
@pytest.mark.parametrize("key", SERIES)
def test_growth(benchmark, results, timed, key):
    spec = SERIES[key]
    ours, rate = contender(OURS, spec.call), spec.least_per_second
    entrants = {
        str(size): Entrant(ours, [spec.sample(size)], True, TIMEOUT + (size / rate if rate else 0))
        for size in spec.sizes
    }
    compared = spec.sizes[-2]  # the largest would double the run, and has too few rounds to judge
    figures, base = timed(f"{spec.title}, {compared:,} {spec.unit}", entrants, str(compared))
    if not rate:
        ended = [size for size in reversed(entrants) if figures[size].seconds]
        for size, weighed in zip(ended, weigh([entrants[n] for n in ended]), strict=True):
            figures[size].peak_bytes = weighed.peak_bytes
    results.growth[key] = figures
    Stopwatch.replay(benchmark, figures.values())
    fail_if_slower(base)


@pytest.mark.benchmark(group="refusals", timer=Stopwatch.read)
@pytest.mark.parametrize("key", REFUSALS)
def test_refusal(benchmark, results, timed, key):
    spec = REFUSALS[key]
    ours = contender(OURS, spec.call)
    entrants = {str(n): Entrant(ours, [spec.sample(n, REFUSAL_LINES)], True) for n in range(3)}
    figures, base = timed(spec.title, entrants, "0")
    results.refusals[key] = max(figures.values(), key=lambda each: each.seconds or float("inf"))
    Stopwatch.replay(benchmark, [results.refusals[key]])
    fail_if_slower(base)


@pytest.mark.parametrize("key", LOADS)
def test_memory(results, key):
    spec = LOADS[key]
    (results.memory[key],) = weigh([Entrant(contender(OURS, spec.call), [spec.sample()], True)])
