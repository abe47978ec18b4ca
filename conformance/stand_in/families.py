"""The seeded trials."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from .. import scenarios
from ..case import File
from . import awkward, headers, merges, trees
from .command_lines import CALLERS, misuse, random_environment, random_flags
from .trial import PATCH_FILE, Trial

_ONLY = {"unified": "-u", "context": "-c", "normal": "-n"}
_FOR_GARBLED = (
    *("-f", "-l", "-R", "--verbose", "--binary", "f"),
    *("--reject-format=context", "--reject-format=unified"),
)


def _scenarios(seed: int, size: int) -> Iterator[Trial]:
    """The gate's unified diffs, with each caller's command line in turn."""
    names = [name for name in scenarios.FAMILIES if not name.startswith(("sr-", "v4a-", "str-"))]
    cases = scenarios.generate(seed=seed, families=names, limit=-(-size // len(names)))
    callers = list(CALLERS.items())
    for number, case in enumerate(case for case in cases if case.format == "unified"):
        caller, line = callers[(number + seed) % len(callers)]
        argv = (*line.split(), *["-R"] * case.reverse)
        yield Trial(f"scenarios-{case.id}-{caller}", case.before, case.patch, argv)


def _callers(seed: int, size: int) -> Iterator[Trial]:
    """Every caller's command line, on each of some trees."""
    for number in range(-(-size // len(CALLERS))):
        tree, patch = trees.draw(Random(f"callers {seed} {number}"))
        for caller, line in CALLERS.items():
            yield Trial(f"callers-{number}-{caller}", tree, patch.encode(), tuple(line.split()))


def _trees(family: str, seed: int, size: int) -> Iterator[Trial]:
    """Whole-file changes, with random flags."""
    for number in range(size):
        rng = Random(f"{family} {seed} {number}")
        tree, patch = trees.draw(rng, is_series=family == "series")
        argv = tuple(random_flags(rng))
        yield Trial(f"{family}-{number}", tree, patch.encode(), argv, random_environment(rng))


def _hunks(seed: int, size: int) -> Iterator[Trial]:
    """Awkward hunks of all three kinds of diff, with random flags and operands."""
    for number in range(size):
        rng = Random(f"hunks {seed} {number}")
        style = rng.choice(("unified", "unified", "context", "normal"))
        text, patch = awkward.draw(rng, style)
        argv = random_flags(rng) + [_ONLY[style]] * (rng.random() < 0.15)
        if rng.random() < 0.2:
            text = text.replace("  ", "\t").replace("b\n", "b \n")
        argv += rng.choice(([], [], [], ["f"], ["f", PATCH_FILE]))
        yield Trial(f"hunks-{number}", {"f": File(text.encode())}, patch.encode(), tuple(argv))


def _garbled(seed: int, size: int) -> Iterator[Trial]:
    """Hunks whose whitespace, endings, numbers or lines have been damaged."""
    for number in range(size):
        rng = Random(f"garbled {seed} {number}")
        text, patch = awkward.draw(rng, rng.choice(("unified", "context", "context", "normal")))
        argv = ["-p1", *rng.sample(_FOR_GARBLED, rng.randrange(3))]
        patch = awkward.garbled(rng, patch)
        yield Trial(f"garbled-{number}", {"f": File(text.encode())}, patch.encode(), tuple(argv))


def _headers(seed: int, size: int) -> Iterator[Trial]:
    """Headers with names that are missing, odd or at odds, among garbage."""
    for number in range(size):
        tree, patch, argv = headers.draw(Random(f"headers {seed} {number}"))
        yield Trial(f"headers-{number}", tree, patch.encode(), tuple(argv))


def _usage(seed: int, size: int) -> Iterator[Trial]:
    patch = b"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
    for number in range(size):
        argv = misuse(Random(f"usage {seed} {number}"))
        yield Trial(f"usage-{number}", {"f": File(b"a\n")}, patch, tuple(argv))


FAMILIES: dict[str, Callable[[int, int], Iterator[Trial]]] = {
    "scenarios": _scenarios,
    "callers": _callers,
    "trees": partial(_trees, "trees"),
    "series": partial(_trees, "series"),
    "hunks": _hunks,
    "garbled": _garbled,
    "headers": _headers,
    "usage": _usage,
    "merge": merges.small,
    "merge-drifted": partial(merges.of_scenarios, "drifted"),
    "merge-rotted": partial(merges.of_scenarios, "rotted"),
    "merge-changed": partial(merges.of_scenarios, "unified-removed-line-changed"),
}
