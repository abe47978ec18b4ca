"""The seeded trials."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from random import Random

from .. import scenarios
from ..case import File
from . import awkward, headers, merges, trees
from .command_lines import CALLERS, misuse, random_environment, random_flags
from .trial import PATCH_FILE, Trial

Draw = Callable[[Random], Trial]  # which has yet to be named

_FOR_MERGES = ("-R", "-l", "-f", "-N", "-b", "-s", "--verbose", "--verbose", "-F0", "--dry-run")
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


def _seeded(family: str, draw: Draw, seed: int, size: int) -> Iterator[Trial]:
    for number in range(size):
        trial = draw(Random(f"{family} {seed} {number}"))
        yield replace(trial, id=f"{family}-{number}")


def _trees(rng: Random, is_series: bool = False) -> Trial:
    """Whole-file changes, with random flags."""
    tree, patch = trees.draw(rng, is_series)
    return Trial("", tree, patch.encode(), tuple(random_flags(rng)), random_environment(rng))


def _hunks(rng: Random) -> Trial:
    """Awkward hunks of all three kinds of diff, with random flags and operands."""
    style = rng.choice(("unified", "unified", "context", "normal"))
    text, patch = awkward.draw(rng, style)
    argv = random_flags(rng) + [_ONLY[style]] * (rng.random() < 0.15)
    if rng.random() < 0.2:
        text = text.replace("  ", "\t").replace("b\n", "b \n")
    return _on_one_file(text, patch, argv + rng.choice(([], [], [], ["f"], ["f", PATCH_FILE])))


def _garbled(rng: Random) -> Trial:
    """Hunks whose whitespace, endings, numbers or lines have been damaged."""
    text, patch = awkward.draw(rng, rng.choice(("unified", "context", "context", "normal")))
    argv = ["-p1", *rng.sample(_FOR_GARBLED, rng.randrange(3))]
    return _on_one_file(text, awkward.garbled(rng, patch), argv)


def _usage(rng: Random) -> Trial:
    return _on_one_file("a\n", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n", misuse(rng))


def _merge(rng: Random) -> Trial:
    """Files of few distinct lines, where many places and pairings are equally good."""
    style = rng.choice(("unified", "unified", "context", "normal"))
    text, patch = awkward.draw(rng, style, bends=0)
    flags = rng.choice(merges.STYLES), *rng.sample(_FOR_MERGES, rng.randrange(3))
    return _on_one_file(text, patch, ["-p1", *flags])


def _on_one_file(text: str, patch: str, argv: list[str]) -> Trial:
    return Trial("", {"f": File(text.encode())}, patch.encode(), tuple(argv))


_DRAWS: dict[str, Draw] = {
    "trees": _trees,
    "series": partial(_trees, is_series=True),
    "hunks": _hunks,
    "garbled": _garbled,
    "headers": headers.draw,
    "usage": _usage,
    "merge": _merge,
}
FAMILIES: dict[str, Callable[[int, int], Iterator[Trial]]] = {
    "scenarios": _scenarios,
    "callers": _callers,
    **{family: partial(_seeded, family, draw) for family, draw in _DRAWS.items()},
    "merge-drifted": partial(merges.of_scenarios, "drifted"),
    "merge-rotted": partial(merges.of_scenarios, "rotted"),
    "merge-changed": partial(merges.of_scenarios, "unified-removed-line-changed"),
}
