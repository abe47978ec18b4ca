"""The benchmarks. A wrong outcome fails one; a missed target is only reported."""

import pytest

from conformance.environments import PeerAbsent

from .contenders import AS_A_DIFF, FLOOR, OURS, RELEASED, contender
from .suite import LOADS, RACES, REFUSAL_LINES, REFUSALS, SERIES
from .timing import Entrant, Figure, race, weigh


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


@pytest.mark.benchmark(group="latency", timer=Stopwatch.read)
@pytest.mark.parametrize("key", RACES)
def test_latency(benchmark, results, key):
    spec = RACES[key]
    samples = [spec.sample(seed) for seed in spec.seeds]
    diffs = [spec.as_a_diff(seed) for seed in spec.seeds] if spec.as_a_diff else []
    entrants, absent = {}, {}
    for name in (OURS, *spec.targets, *[FLOOR] * (spec.call != "import")):
        who, given = name.removesuffix(AS_A_DIFF), diffs if name.endswith(AS_A_DIFF) else samples
        try:
            entrants[name] = Entrant(contender(who, spec.call, given[0].format), given, who == OURS)
        except PeerAbsent as error:
            absent[name] = Figure(0, note=str(error))
    results.latency[key] = race(entrants) | absent
    Stopwatch.replay(benchmark, [results.latency[key][OURS]])


@pytest.mark.benchmark(group="growth, at the largest size", timer=Stopwatch.read)
@pytest.mark.parametrize("key", SERIES)
def test_growth(benchmark, results, key):
    spec = SERIES[key]
    ours = contender(OURS, spec.call)
    entrants = {str(size): Entrant(ours, [spec.sample(size)], ours=True) for size in spec.sizes}
    figures = race(entrants)
    timed = [size for size in reversed(entrants) if figures[size].seconds]
    for size, weighed in zip(timed, weigh([entrants[n] for n in timed]), strict=True):
        figures[size].peak_bytes = weighed.peak_bytes
    results.growth[key] = figures
    Stopwatch.replay(benchmark, figures.values())


@pytest.mark.benchmark(group="refusals, for the slowest seed", timer=Stopwatch.read)
@pytest.mark.parametrize("key", REFUSALS)
def test_refusal(benchmark, results, key):
    spec = REFUSALS[key]
    engines = {OURS: contender(OURS, spec.call)}
    if spec.against_release:
        try:
            engines[RELEASED] = contender(RELEASED, spec.call)
        except PeerAbsent as error:
            print(error)
    samples = [spec.sample(seed, REFUSAL_LINES) for seed in range(3)]
    figures = race(
        {
            f"{name} {seed}": Entrant(who, [sample], ours=name == OURS)
            for name, who in engines.items()
            for seed, sample in enumerate(samples)
        }
    )
    results.refusals[key] = {
        name: max(
            (figures[f"{name} {seed}"] for seed in range(len(samples))),
            key=lambda figure: figure.seconds or float("inf"),
        )
        for name in engines
    }
    Stopwatch.replay(benchmark, [results.refusals[key][OURS]])


@pytest.mark.parametrize("key", LOADS)
def test_memory(results, key):
    spec = LOADS[key]
    (results.memory[key],) = weigh([Entrant(contender(OURS, spec.call), [spec.sample()], True)])
