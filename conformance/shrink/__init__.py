"""Makes a failing case small.

The expected result holds by construction: a file, a hunk or a line goes from the tree before, the
tree after and the input together, and line numbers move with it. No cut may give a hunk a new
place, or take away what tells its places apart. A hunk that misquotes its file is kept or dropped
whole. Prose, binary data and edits inside JSON are not cut, though their files are.

layout (of the input) -> offers (of cuts) -> cutting (which checks the evidence) -> the search here
"""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from .. import export
from ..case import Case, Tree
from ..display import changes, visible
from ..errors import HarnessError
from ..judge import Attempt, attempt, input_of
from ..patchers import builtin
from ..patchers.base import Patcher
from ..results import FAILURES, describe, titled
from . import offers
from .cutting import Cut, Subject

_ORACLE_SECONDS, _SHOWN = 10, 4_000


def into(folder: Path, case: Case, patcher: Patcher, timeout: float, budget: float) -> None:
    """Export the smallest case found, also if the search is stopped, and print it."""
    outcome, fails = same_failure(case, patcher, timeout)
    is_valid, deadline = oracles_agree(case), time.monotonic() + budget
    smallest = case
    with tqdm(unit=" tries", disable=None, leave=False) as bar:

        def holds(smaller: Case) -> bool:
            bar.update()
            return is_valid(smaller) and fails(smaller)

        try:
            for smallest in smaller_cases(case, holds, deadline):
                bar.set_description(size(smallest))
        finally:
            export.save(smallest, folder)
    done = attempt(smallest, patcher, timeout)
    parts = titled(describe(smallest, _SHOWN))
    parts.append((f"{patcher.name}: {outcome}", changes(smallest.before, done.tree, _SHOWN)))
    parts += [("it said", visible(done.reply.message, _SHOWN))] * bool(done.reply.message)
    for title, text in parts:
        print(f"##### {title}\n{text}".removesuffix("\n"))
    print(f"\nwas: {size(case)}\nnow: {size(smallest)}")
    if time.monotonic() > deadline:
        print("The --budget ran out, so it may shrink further.")
    print(visible(f"exported: {folder}"))


def same_failure(
    case: Case, patcher: Patcher, timeout: float
) -> tuple[str, Callable[[Case], bool]]:
    """How the patcher fails on the case, and a test of whether it fails so on a smaller one."""
    first = attempt(case, patcher, timeout)
    if first.outcome not in FAILURES:
        raise HarnessError(
            f"{patcher.name} does not fail on {case.id}: the outcome is {first.outcome!r}"
        )
    files = (*case.before.values(), *(case.after or {}).values())
    quotable = _words(b" ".join([input_of(case), *(f.data for f in files)]).decode("latin-1"))
    allowed = _words(first.reply.message) | quotable

    def fails(smaller: Case) -> bool:
        done = attempt(smaller, patcher, timeout)
        explains = done.outcome in ("refused", "crashed")
        return _symptoms(smaller, done) == _symptoms(case, first) and (
            not explains or _words(done.reply.message) <= allowed
        )

    if not fails(case):
        raise HarnessError(f"{patcher.name} does not fail on {case.id} in the same way twice")
    return first.outcome, fails


def oracles_agree(case: Case) -> Callable[[Case], bool]:
    """GNU patch and git apply, where they are right about the case, must stay right."""

    def is_right(patcher: Patcher, case: Case) -> bool:
        done = attempt(case, patcher, _ORACLE_SECONDS)
        return done.applied == (case.after is not None) and done.outcome in ("right", "partial")

    oracles = []
    for name in (builtin.GNU, builtin.GIT) if case.format == "unified" else ():
        with suppress(HarnessError):  # not installed
            oracles += [oracle for oracle in [builtin.load(name)] if is_right(oracle, case)]
    return lambda smaller: all(is_right(oracle, smaller) for oracle in oracles)


def smaller_cases(case: Case, holds: Callable[[Case], bool], deadline: float) -> Iterator[Case]:
    """Ever smaller cases of which `holds` is true, until nothing more can go."""
    earlier = None
    while case != earlier:
        earlier = case
        for kind in offers.kinds_for(case):
            subject = Subject(case)
            for case in _halving(subject, list(kind(subject)), holds, deadline):
                yield case


def size(case: Case) -> str:
    lines = sum(len(file.data.splitlines()) for file in case.before.values())
    text = f"{case.edit.old}\n{case.edit.new}".encode(errors="replace") if case.edit else case.patch
    return (
        f"files {len(case.before)}, their lines {lines:,}, input lines {len(text.splitlines()):,}"
    )


def _halving(
    subject: Subject, cuts: list[Cut], holds: Callable[[Case], bool], deadline: float
) -> Iterator[Case]:
    """Try all the cuts at once, then each half of any group that could not go."""
    made = Cut()
    groups: list[Sequence[Cut]] = [cuts] if cuts else []
    while groups and time.monotonic() < deadline:
        group = groups.pop(0)
        tried = Cut.of([made, *group])
        if (smaller := subject.without(tried)) and holds(smaller):
            made = tried
            yield smaller
        elif len(group) > 1:
            groups += [group[: len(group) // 2], group[len(group) // 2 :]]


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall(r"\b[A-Za-z]{3,}\b", text)}


def _symptoms(case: Case, done: Attempt) -> tuple[object, ...]:
    """The outcome and, if it wrote, in what way the bytes are off."""
    if done.tree == case.before or done.outcome != "wrong" or case.after is None:
        return done.outcome, done.tree == case.before
    expected, actual = _lines(case.after), _lines(done.tree)
    return (
        {p: f.kind for p, f in case.after.items()} == {p: f.kind for p, f in done.tree.items()},
        bool(Counter(expected) - Counter(actual)),
        bool(Counter(actual) - Counter(expected)),
        b"".join(expected).split() == b"".join(actual).split(),
    )


def _lines(tree: Tree) -> list[bytes]:
    return [line for path in sorted(tree) for line in tree[path].data.splitlines(True)]
