"""A known edit beside what a model sends for it. Families damage the second, or the file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from typing import Any, Literal

from ..case import Basis, Case, Edit, Format
from . import fairness, hunks, writing
from .editing import reworded
from .family import Family, Gate, Sources, Unfair, case, one_by_one, require
from .hunks import Hunk, Row, indentation, signed
from .sources import Source

ALL: tuple[Format, ...] = ("unified", "search-replace", "v4a", "str-replace")
PATCHES, BLOCKS, SIGNED = ALL[:3], ALL[1::2], ALL[::2]
Change = Literal["replace", "insert", "delete"]
Maker = Callable[[Random, Sources, Format], Case]
Damager = Callable[[Random, Any], Case]  # is given a draft, of its catalogue's kind

CHANGES: tuple[Change, ...] = ("replace", "replace", "replace", "insert", "delete")
_PREFIXES = {
    "unified": "unified",
    "search-replace": "sr",
    "v4a": "v4a",
    "str-replace": "str",
    "json-edit": "json",
    "whole-file": "whole",
    "reply": "reply",
}
# Lines that some format would read as its own syntax. Those have families of their own.
_SYNTAX = re.compile(r"\s*([<>=]{3}|--|\+\+|-\s*$|\.\.\.\s*$|\*\*\*|@@|\\|:\w+_line:)|.*[^\S \t\n]")
_PLACEHOLDER = re.compile(r"\.\.\.|\u2026|unchanged|existing|rest of|remain|omitted|same", re.I)
_TRIES, _LONGEST_RUN = 20, 16


@dataclass
class Draft:
    rng: Random
    format: Format
    path: str
    unit: str
    lines: list[str]
    meant: list[Hunk]  # true to `lines`
    sent: list[Hunk]

    @property
    def before(self) -> dict[str, str]:
        return {self.path: "".join(self.lines)}

    @property
    def after(self) -> dict[str, str]:
        return {self.path: "".join(hunks.applied(self.lines, self.meant))}

    def misquote(self, change: Callable[[str], str], signs: str = " -") -> None:
        """Change the lines, other than blank ones, that the model sends."""
        damaged = [_mapped(hunk, change, signs) for hunk in self.sent]
        require([hunk.old for hunk in damaged] != [hunk.old for hunk in self.sent])
        self.sent = damaged

    def alter_file(self, change: Callable[[str], str], signs: str = " -") -> None:
        """Change the file's lines under the hunks, behind the model's back.

        A hunk's last line is spared: whether a search takes in the end of it is anyone's guess.
        """
        altered = [
            replace(hunk, rows=_mapped(hunk, change, signs).rows[:-1] + hunk.rows[-1:])
            for hunk in self.meant
        ]
        require(altered != self.meant and all(hunk.margins[1] for hunk in altered))
        self.meant = altered
        for hunk in altered:
            self.lines[hunk.start : hunk.end] = hunk.old

    def insert(self, at: int, lines: Sequence[str]) -> None:
        """Add lines to the file, outside every hunk. The model knows of them."""
        require(not any(hunk.start < at < hunk.end for hunk in self.meant))
        self.lines[at:at] = lines
        for group in (self.meant, self.sent):
            group[:] = [replace(h, start=h.start + len(lines) * (h.start >= at)) for h in group]

    def twin(self, at: int | None = None) -> None:
        """Copy the last hunk's old lines to a second place."""
        old = self.meant[-1].old
        self.insert(self.rng.randint(0, len(self.lines)) if at is None else at, old)
        require(fairness.places(old, self.lines) == 2)

    def sequel(self, format: Format) -> Draft:
        """An edit, to come after this one, of the first line that it adds."""
        (first,) = self.meant
        at, new = first.margins[0], first.new
        rows = [(" ", line) for line in new]
        rows[at : at + 1] = [("-", new[at]), ("+", reworded(self.rng, new[at]))]
        second, between = Hunk(first.start, tuple(rows)), hunks.applied(self.lines, [first])
        require(fairness.has_one_place(second, between) and second.new != first.old)
        return replace(self, format=format, lines=between, meant=[second], sent=[second])

    def written(self) -> str | Edit:
        """What the model sends, in the plainest dialect of the format."""
        if self.format != "str-replace":
            return self.text()
        (hunk,) = self.sent
        old, new = "".join(hunk.old), "".join(hunk.new)
        if self.rng.random() < 0.6:
            old, new = old.removesuffix("\n"), new.removesuffix("\n")
        # A literal match comes first, so it must not be an accident of the damage.
        text = self.before[self.path]
        require(old not in text or hunk.old == self.meant[0].old)
        return Edit(self.path, old, new)

    def text(self) -> str:
        return writing.patch(self.format, [(self.path, self.sent)])

    def unnumbered(self) -> str | Edit:
        """The same, but a diff has no numbers, so that no tool could have written it."""
        if self.format != "unified":
            return self.written()
        return hunks.unified(self.path, self.sent, ["@@ ... @@\n"] * len(self.sent))

    def mean(self, rows: Iterable[Row]) -> None:
        """Make these rows the one hunk, both meant and sent. The file gets their old lines."""
        (was,) = self.meant
        hunk = replace(was, rows=tuple(rows))
        self.lines[was.start : was.end] = hunk.old
        self.meant, self.sent = [hunk], [hunk]

    def send(self, rows: Iterable[Row]) -> None:
        """Make these rows the one hunk that is sent."""
        self.sent = [replace(self.meant[0], rows=tuple(rows))]

    def solved(self, given: str | Edit | None = None, basis: Basis = "intent", **more: Any) -> Case:
        for hunk in self.sent:  # one that misquotes its own place must not misquote another too
            is_exact = "".join(hunk.old) in self.before[self.path]
            require(is_exact or not fairness.has_a_commented_twin(hunk.old, self.lines))
        return case(self.format, self.before, given or self.written(), self.after, basis, **more)

    def saved_as(self, convert: Callable[[str], str]) -> tuple[dict[str, str], dict[str, str]]:
        """The tree before and after, with the file's text converted."""
        before, after = (convert(side[self.path]) for side in (self.before, self.after))
        return {self.path: before}, {self.path: after}

    def in_directory(self, name: str) -> tuple[dict[str, str], dict[str, str]]:
        """The tree before and after, if the edit is for a copy of the file in that directory."""
        inner, texts = f"{name}/{self.path}", (self.before[self.path], self.after[self.path])
        return self.before | {inner: texts[0]}, self.before | {inner: texts[1]}

    def drop_one(self) -> Draft:
        """Gives up one of two hunks, and returns the edit that makes just that one."""
        aside = replace(self, sent=[self.meant.pop(self.rng.randrange(2))])
        self.sent = [*self.meant]
        return aside

    def on_copies(self, format: Format, paths: Sequence[str], given: str) -> Case:
        """Each hunk is meant for its own copy of the file, and would fit the others."""
        pairs = zip(paths, self.meant, strict=True)
        after = {path: "".join(hunks.applied(self.lines, [hunk])) for path, hunk in pairs}
        return case(format, dict.fromkeys(paths, "".join(self.lines)), given, after)

    def refused(self, given: str | Edit | None = None, basis: Basis = "intent") -> Case:
        return case(self.format, self.before, given or self.written(), None, basis)


def draft(
    rng: Random,
    sources: Sources,
    format: Format,
    *,
    count: int | None = None,
    context: tuple[int, int] = (1, 3),
    change: Change | None = None,
    edge: Literal["top", "end"] | None = None,
    blank_edges: bool = False,
) -> Draft:
    """`count` hunks in one file, in order and apart, each with one place."""
    source = rng.choice(sources)
    if count is None:
        count = 1 if format == "str-replace" or edge else rng.choice((1, 1, 2))
    made: list[Hunk] = []
    make = _real_hunk if source.changes else _invented_hunk
    for _ in range(_TRIES):
        try:
            hunk = make(rng, source, context, change or rng.choice(CHANGES), edge, blank_edges)
        except Unfair:
            continue
        trial = sorted([*made, hunk], key=lambda hunk: hunk.start)
        if all(first.end < second.start for first, second in pairwise(trial)):
            made = trial
        if len(made) == count:
            require(fairness.each_has_one_place(made, source.lines))
            return Draft(rng, format, source.path, source.unit, [*source.lines], made, [*made])
    raise Unfair


@dataclass
class Catalogue(list[Family]):
    """A module's families. Each maker's docstring says what its families are about."""

    gate: Gate
    size: int = 40
    is_fair: Callable[[Case], bool] = bool
    draw: Callable[..., Draft] = draft

    def add(self, name: str, formats: Iterable[Format], make: Maker, about: str) -> None:
        """A family for each format that the damage applies to."""

        def checked(rng: Random, sources: Sources, format: Format) -> Case:
            made = make(rng, sources, format)
            require(self.is_fair(made))
            return made

        self.extend(
            Family(f"{_PREFIXES[f]}-{name}", about, self.gate, one_by_one(checked, f), self.size)
            for f in formats
        )

    def family(self, name: str, *formats: Format) -> Callable[[Maker], Maker]:
        def register(make: Maker) -> Maker:
            self.add(name, formats, make, make.__doc__ or "")
            return make

        return register

    def drafted(self, name: str, *formats: Format, **wishes: Any) -> Callable[[Damager], Damager]:
        """Its maker starts from an edit that `self.draw` has made with these `wishes`."""

        def register(damage: Damager) -> Damager:
            def make(rng: Random, sources: Sources, format: Format) -> Case:
                return damage(rng, self.draw(rng, sources, format, **wishes))

            self.add(name, formats, make, damage.__doc__ or "")
            return damage

        return register


def _mapped(hunk: Hunk, change: Callable[[str], str], signs: str) -> Hunk:
    rows = [(s, change(line) if s in signs and line.strip() else line) for s, line in hunk.rows]
    return replace(hunk, rows=tuple(rows))


def _invented_hunk(
    rng: Random,
    source: Source,
    context: tuple[int, int],
    change: Change,
    edge: str | None,
    blank_edges: bool,
) -> Hunk:
    lines, size = source.lines, 0 if change == "insert" else rng.choice((1, 1, 2, 3))
    fewest = max(context[0], change != "replace")
    leading = trailing = rng.randint(fewest, context[1])
    if rng.random() < 0.25:
        trailing = rng.randint(fewest, context[1])
    room = len(lines) - leading - size - trailing
    require(room >= 0)
    start = {"top": 0, "end": room}.get(edge or "", rng.randint(0, room))
    return hunk_at(rng, source, start, (leading, size, trailing), change, blank_edges)


def _real_hunk(
    rng: Random,
    source: Source,
    context: tuple[int, int],
    change: Change,
    edge: str | None,
    blank_edges: bool,
) -> Hunk:
    """One run of the lines that a commit changed, with as much context as a model would give."""
    run = rng.choice(source.changes)
    removed, added = run.old, run.new
    require(change == ("insert" if not removed else "replace" if added else "delete"))
    require(len(run.rows) <= _LONGEST_RUN and fairness.loosely(removed + added))
    require(not any(_SYNTAX.match(line) or _PLACEHOLDER.search(line) for line in added))
    fewest = max(context[0], change != "replace")
    hunk = run.widened(source.lines, *(rng.randint(fewest, context[1]) for _ in "ab"))
    require(min(hunk.margins) >= fewest)
    require({"top": hunk.start == 0, "end": hunk.end == len(source.lines)}.get(edge or "", True))
    require(fairness.loosely(removed or hunk.old) and is_plain(hunk, blank_edges))
    return hunk


def hunk_at(
    rng: Random,
    source: Source,
    start: int,
    sizes: tuple[int, int, int],
    change: Change,
    blank_edges: bool = False,
) -> Hunk:
    """`sizes` counts the leading context, the lines to remove and the trailing context."""
    leading, size, _ = sizes
    require(0 <= start <= len(source.lines) - sum(sizes))
    old = source.lines[start : start + sum(sizes)]
    above, removed, below = old[:leading], old[leading : leading + size], old[leading + size :]
    require(_can_be_quoted(old, blank_edges) and fairness.loosely(removed or old))

    added = [] if change == "delete" else _added(rng, removed or above[-1:], old, source.unit)
    rows = signed(" ", above) + signed("-", removed) + signed("+", added) + signed(" ", below)
    hunk = Hunk(start, tuple(rows))
    require(is_plain(hunk, blank_edges))
    return hunk


def is_plain(hunk: Hunk, blank_edges: bool = False) -> bool:
    """Every format can carry the hunk, and reads it in one way."""
    # No line is of two kinds, so comparing the two sides can only find this edit.
    kinds = [{fairness.loosely([line]) for line in hunk.signed(sign)} for sign in " -+"]
    distinct = sum(map(len, kinds)) == len(set().union(*kinds))
    return distinct and _can_be_quoted(hunk.old, blank_edges)


def _can_be_quoted(old: Sequence[str], blank_edges: bool) -> bool:
    has_edges = blank_edges or bool(old[0].strip() and old[-1].strip())
    return has_edges and not any(map(_SYNTAX.match, old))


def _added(rng: Random, models: Sequence[str], old: Sequence[str], unit: str) -> list[str]:
    """New lines whose depth follows from the old lines, however those are indented."""
    added = [reworded(rng, line) for line in models if line.strip()]
    require(added)
    levels = {indentation(line) for line in old if line.strip()}
    extra = rng.random()
    if extra < 0.15 and all(line.strip() for line in old):
        added += ["\n", reworded(rng, added[-1])]
    elif extra < 0.4 and len(levels) > 1 and not any(level.replace(unit, "") for level in levels):
        added += [unit + reworded(rng, added[-1])]
    elif extra < 0.55:
        added += [reworded(rng, added[-1])]
    require(not any(map(_PLACEHOLDER.search, added)))
    return added
