"""Well-formed diffs from real tools, on the file they were made for and on one that moved on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from ..case import Case
from ..text import lines_of
from . import fairness, hunks, tools
from .editing import invented, revised, reworded, word
from .family import Family, Sources, backwards, case, fairly, require, tree
from .hunks import Hunk

TOOLS = ("diff", "git", "difflib")


def _clean(rngs: Sequence[Random], sources: Sources) -> Iterator[Case | None]:
    requests = [_clean_request(rng, sources) for rng in rngs]
    for number, (request, diff) in enumerate(zip(requests, tools.diffs(requests), strict=True), 1):
        made = case(
            "unified", request.before, diff, request.after, "reference", about=made_by(request)
        )
        yield None if not diff else made if number % 5 else backwards(made)


def _clean_request(rng: Random, sources: Sources) -> tools.Request:
    tool = rng.choice(TOOLS)
    before, after = {}, {}
    for source in rng.sample(sources, min(len(sources), rng.choice((1, 1, 1, 1, 2, 3)))):
        sides = [source.text, "".join(revised(rng, source.lines, rng.randint(1, 3)))]
        if rng.random() < 0.15:
            sides = [text.removesuffix("\n") if rng.random() < 0.6 else text for text in sides]
        if rng.random() < 0.1:
            sides = [text.replace("\n", "\r\n") for text in sides]
        before[source.path], after[source.path] = sides
    for side in (before, after):
        if rng.random() < 0.12:
            # Only git's headers can tell of an empty file.
            size = rng.randint(0 if tool == "git" else 1, 4)
            name = f"{word(rng)}/{'old' if side is before else 'new'}.txt"
            side[name] = "".join(rng.choice(sources).lines[:size])
    return tools.Request(tool, tree(before), tree(after), (f"-U{rng.choice((1, 2, 3, 3, 3, 5))}",))


def made_by(request: tools.Request) -> str:
    return f"From {request.tool} {request.options[0]}."


def _moved_on(
    disturb: Callable[[Random, list[str], list[Hunk]], list[Hunk]],
    rngs: Sequence[Random],
    sources: Sources,
) -> Iterator[Case | None]:
    """`disturb` changes the lines in place, and returns the hunks as they now lie there."""

    def finish(rng: Random, request: tools.Request, diff: str) -> Case:
        require(diff)
        ((path, file),) = request.before.items()
        lines = lines_of(file.data.decode())
        placed = disturb(rng, lines, hunks.read(diff))
        after = "".join(hunks.applied(lines, placed))
        return case("unified", {path: "".join(lines)}, diff, {path: after}, about=made_by(request))

    requests = []
    for rng in rngs:
        source = rng.choice(sources)
        after = tree({source.path: "".join(revised(rng, source.lines, rng.randint(1, 3)))})
        requests.append(tools.Request(rng.choice(TOOLS), tree({source.path: source.text}), after))
    for drawn in zip(rngs, requests, tools.diffs(requests), strict=True):
        yield fairly(finish, *drawn)


def drift(
    rng: Random, lines: list[str], placed: list[Hunk], fresh: Callable[[int], str]
) -> list[Hunk]:
    """Add and remove lines between the hunks. A hunk at an end of the file stays there."""
    edges = [0, *(edge for hunk in placed for edge in (hunk.start, hunk.end)), len(lines)]
    for gap in reversed(range(len(placed) + 1)):
        low, high = edges[2 * gap], edges[2 * gap + 1]
        if low >= high or rng.random() < 0.25:
            continue
        at, size = rng.randrange(low, high), len(lines)
        if rng.random() < 0.6:
            lines[at:at] = [fresh(at) for _ in range(rng.randint(1, 9))]
        else:
            del lines[at : min(high, at + rng.randint(1, 6))]
        placed = placed[:gap] + [
            replace(h, start=h.start + len(lines) - size) for h in placed[gap:]
        ]
    return placed


def rot(lines: list[str], hunk: Hunk, row: int, line: str) -> Hunk:
    """Put another line in the file where the hunk has context."""
    lines[hunk.start + sum(sign != "+" for sign, _ in hunk.rows[:row])] = line
    return replace(hunk, rows=(*hunk.rows[:row], (" ", line), *hunk.rows[row + 1 :]))


def _drifted(rng: Random, lines: list[str], written: list[Hunk]) -> list[Hunk]:
    placed = drift(rng, lines, written, partial(invented, rng, lines))
    require(placed != written)
    require(all(fairness.places(hunk.old, lines) == 1 for hunk in written))
    return placed


def _rotted(rng: Random, lines: list[str], written: list[Hunk]) -> list[Hunk]:
    placed = list(written)
    for number, hunk in enumerate(written):
        if hunk.margins == (3, 3) and rng.random() < 0.8:
            last = len(hunk.rows) - 1
            for row in rng.sample((0, 1, last - 1, last), rng.randint(1, 2)):
                placed[number] = rot(lines, placed[number], row, reworded(rng, hunk.rows[row][1]))
    require(placed != written)
    if rng.random() < 0.4:
        placed = drift(rng, lines, placed, partial(invented, rng, lines))
    for hunk, there in zip(written, placed, strict=True):
        if hunk.rows == there.rows:
            require(fairness.places(hunk.old, lines) == 1)
            continue
        # A place that fits just as well stays in: the gate counts where fuzz goes astray.
        require(fairness.fits_best_at(there.start, hunk.old, lines))
        require(fairness.places(hunk.old, lines) == fairness.places(hunk.new, lines) == 0)
        require(fairness.loosely(hunk.trimmed(2, 2).old))
    return placed


FAMILIES = (
    Family("clean", "A tool's diff, on the files that it was made from.", "clean", _clean, 500),
    Family(
        "drifted",
        "Lines have come and gone between the hunks.",
        "drift",
        partial(_moved_on, _drifted),
        200,
    ),
    Family(
        "rotted",
        "Outer context lines have changed in the file.",
        "drift",
        partial(_moved_on, _rotted),
        200,
    ),
)
