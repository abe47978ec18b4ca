"""The benchmarks. A wrong outcome fails one; a missed target is only reported."""

import pytest

from .contenders import FLOOR, OURS, contender
from .suite import RACES, REFUSAL_LINES, REFUSALS, SERIES
from .timing import Entrant, Stopwatch, race


@pytest.mark.benchmark(group="latency", timer=Stopwatch.read)
@pytest.mark.parametrize("key", RACES)
def test_latency(benchmark, results, key):
    spec = RACES[key]
    samples = [spec.sample(seed) for seed in spec.seeds]
    entrants = {
        name: Entrant(contender(name, spec.call), samples, ours=name == OURS)
        for name in (OURS, *spec.targets, *[FLOOR] * (spec.call != "import"))
    }
    results.latency[key] = race(benchmark, entrants)


@pytest.mark.benchmark(group="growth, at the largest size", timer=Stopwatch.read)
@pytest.mark.parametrize("key", SERIES)
def test_growth(benchmark, results, key):
    spec = SERIES[key]
    ours = contender(OURS, spec.call)
    entrants = {str(size): Entrant(ours, [spec.sample(size)], ours=True) for size in spec.sizes}
    results.growth[key] = race(benchmark, entrants, memory=True)


@pytest.mark.benchmark(group="refusals, for the slowest seed", timer=Stopwatch.read)
@pytest.mark.parametrize("key", REFUSALS)
def test_refusal(benchmark, results, key):
    spec = REFUSALS[key]
    ours = contender(OURS, spec.call)
    entrants = {
        f"seed {seed}": Entrant(ours, [spec.sample(seed, REFUSAL_LINES)], ours=True)
        for seed in range(3)
    }
    results.refusals[key] = race(benchmark, entrants)
