"""Cuts a case's files and input together, so that the expected result follows by construction.

A line goes from the file before and after alike, and from each hunk that quotes it. A cut is
refused if it changes where a hunk could go.
"""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from ..case import Case, File, Tree
from ..text import decoded, encoded, lines_of
from . import evidence
from .evidence import Row, Rows, Site
from .layout import LINE_HINT, NUMBERS, Hunk, layout_of


@dataclass(frozen=True)
class Cut:
    input: frozenset[int] = frozenset()
    before: frozenset[Row] = frozenset()
    after: frozenset[Row] = frozenset()
    paths: frozenset[str] = frozenset()

    @staticmethod
    def of(cuts: Iterable[Cut]) -> Cut:
        parts = zip(*((c.input, c.before, c.after, c.paths) for c in cuts), strict=True)
        return Cut(*(frozenset().union(*part) for part in parts))


class Subject:
    """A case, with what its hunks quote and where that stands."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.layout = layout_of(case)
        self.before = _rows(case.before)
        self.after = _rows(case.after or {})

    @cached_property
    def old_sites(self) -> list[list[Site]]:
        return [evidence.sites(hunk.side("-"), self.before) for hunk in self.layout.hunks]

    @cached_property
    def old_counts(self) -> list[tuple[int, ...]]:
        return [evidence.counts(hunk.side("-"), self.before) for hunk in self.layout.hunks]

    def is_sound(self, number: int) -> bool:
        """The hunk quotes the file rightly. A damaged one stays whole or goes whole."""
        _, whole_lines, loose = self.old_counts[number]
        return 0 < whole_lines >= loose or not self.layout.hunks[number].side("-")

    def target(self, number: int, tree: Tree) -> str | None:
        """The file that a hunk is for, by its header or else by its text."""
        header = self.layout.hunks[number].header
        if named := [path for path in tree if names(header, path)]:
            return max(named, key=len)
        best = max(self.old_sites[number], key=len, default=None)
        return min(best)[0] if best else next(iter(tree)) if len(tree) == 1 else None

    def stated(self, number: int) -> int | None:
        """The index of the line at which the hunk says that it begins."""
        for at in self.layout.hunks[number].numbered[:1]:
            if hint := LINE_HINT.match(self.layout.lines[at]):
                return int(hint[1]) - 1
            if numbers := NUMBERS.match(self.layout.lines[at]):
                return int(numbers[3 if self.case.reverse else 1]) - 1
        return None

    def without(self, cut: Cut) -> Case | None:
        """None if the expected result might not hold."""
        case, layout = self.case, self.layout
        before, after = _left(self.before, cut.before, cut), _left(self.after, cut.after, cut)
        trees = _tree(case.before, before, cut), _tree(case.after or {}, after, cut)
        for tree, was in zip(trees, (case.before, case.after or {}), strict=True):
            if any(evidence.traits(tree[p].data) != evidence.traits(was[p].data) for p in tree):
                return None
        if case.after is not None and (trees[0] == trees[1]) != (case.before == case.after):
            return None
        kept = [n for n, hunk in enumerate(layout.hunks) if not _goes(hunk, cut)]
        if layout.hunks and not kept and all(s.header[0] in cut.input for s in layout.sections):
            return None
        for section in layout.sections:
            if section.hunks and section.header[0] not in cut.input:
                if all(_goes(hunk, cut) for hunk in section.hunks):
                    return None
        lines = list(layout.lines)
        for number in kept:
            if not self._reads_the_same(number, cut, before):
                return None
            for at in layout.hunks[number].numbered:
                lines[at] = self._renumbered(number, lines[at], cut)
        smaller = replace(case, before=trees[0], after=None if case.after is None else trees[1])
        return self._with_input(smaller, ["" if n in cut.input else x for n, x in enumerate(lines)])

    def _with_input(self, case: Case, lines: list[str]) -> Case:
        if case.edit:
            middle = len(lines_of(case.edit.old))
            old, new = "".join(lines[:middle]), "".join(lines[middle:])
            return replace(case, edit=replace(case.edit, old=old, new=new))
        trees = ((self.case.before, case.before), (self.case.after or {}, case.after or {}))
        ids = {_blob_id(was[path]): _blob_id(now[path]) for was, now in trees for path in now}

        def new_id(old: re.Match[str]) -> str:
            return next((ids[id][: len(old[0])] for id in ids if id.startswith(old[0])), old[0])

        for at, line in enumerate(lines):
            if line.startswith("index "):
                lines[at] = re.sub(r"[0-9a-f]{7,}", new_id, line)
        return replace(case, patch=encoded("".join(lines)))

    def _reads_the_same(self, number: int, cut: Cut, before: Rows) -> bool:
        hunk, must_refuse = self.layout.hunks[number], self.case.after is None
        left = Hunk([line for line in hunk.lines if cut.input.isdisjoint(line.at)])
        if len(left.lines) < len(hunk.lines):
            if not self.is_sound(number) or left.side("-") == left.side("+"):
                return False
            if len(self.old_sites[number]) > 1:  # each of its lines may help to choose
                return False
            for sign in "-+":
                if "".join(hunk.side(sign)).strip() and not "".join(left.side(sign)).strip():
                    return False
        for sign in "-+":  # where its new lines stand already is evidence too
            was = evidence.counts(hunk.side(sign), self.before)
            now = evidence.counts(left.side(sign), before)
            for old, new in zip(was, now, strict=True):
                if new > old or (new < old and (must_refuse or (sign == "-" and not new))):
                    return False
        sites = evidence.sites(left.side("-"), before)
        if not all(any(site <= old for old in self.old_sites[number]) for site in sites):
            return False
        quoted, stated = hunk.side("-"), self.stated(number)
        path = self.target(number, self.case.before) or ""
        there = [] if stated is None else self.before.get(path, [])[stated : stated + len(quoted)]
        alike = sum(a.rstrip() == b.rstrip() for (_, a), b in zip(there, quoted, strict=False))
        is_as_stated = bool(quoted) and alike == len(quoted)
        if is_as_stated and sum((path, at) not in cut.before for at, _ in there) != len(
            left.side("-")
        ):
            return False
        results = evidence.sites(left.side("+"), before)
        sites += [site for site in results if not any(site & other for other in sites)]
        if len(sites) < 2:
            return True

        # There are rivals, so what tells them apart must stay: scopes, order and distances.
        if any(re.match(r"@@(?!.*@@\s*$)\s*\S", line) for line in self.layout.lines):
            if any(evidence.scope(site, self.before) & cut.before for site in sites):
                return False
        if is_as_stated and not must_refuse:
            return True
        has_twin = evidence.counts(left.side("-"), before)[2] > 1
        if has_twin and any(_goes(other, cut) for other in self.layout.hunks):
            return False
        if stated is None or (must_refuse and 2 * alike > len(quoted) and not has_twin):
            return True
        ends = [stated, *(min(site)[1] for site in sites if min(site)[0] == path)]
        return not any((path, index) in cut.before for index in range(min(ends), max(ends)))

    def _renumbered(self, number: int, line: str, cut: Cut) -> str:
        """Moves each number with the line that it named, so that one that was off stays off."""
        case, hunk = self.case, self.layout.hunks[number]

        def moved(stated: str, sign: str, past: int = 1) -> int:
            tree, rows = (case.before, cut.before) if sign == "-" else (case.after, cut.after)
            if tree is None:
                tree, rows = case.before, cut.before
            path = self.target(number, tree)
            gone = sorted(index for name, index in rows if name == path)
            return int(stated) - bisect_left(gone, int(stated) - past)

        if hint := LINE_HINT.match(line):
            return line.replace(hint[1], str(moved(hint[1], "-", "start" in line)), 1)
        numbers = NUMBERS.match(line)
        assert numbers
        ranges = []
        for sign, group in zip("+-" if case.reverse else "-+", (1, 3), strict=True):
            size = int(numbers[group + 1] or 1)
            gone = sum(x.sign in (" ", sign) and not cut.input.isdisjoint(x.at) for x in hunk.lines)
            start, left = moved(numbers[group], sign, size > 0), max(size - gone, min(size, 1))
            ranges.append(f"{start},{left}" if numbers[group + 1] else f"{start}")
        return f"@@ -{ranges[0]} +{ranges[1]} @@{line[numbers.end() :]}"


def names(text: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(path)}(?![\w./-])", text))


def _goes(hunk: Hunk, cut: Cut) -> bool:
    return bool(hunk.span) and cut.input.issuperset(hunk.span)


def _rows(tree: Tree) -> Rows:
    return {
        path: list(enumerate(lines_of(decoded(file.data))))
        for path, file in tree.items()
        if file.kind != "symlink" and b"\0" not in file.data
    }


def _left(files: Rows, gone: frozenset[Row], cut: Cut) -> Rows:
    return {
        path: [row for row in rows if (path, row[0]) not in gone]
        for path, rows in files.items()
        if path not in cut.paths
    }


def _tree(tree: Tree, files: Rows, cut: Cut) -> Tree:
    left = {path: file for path, file in tree.items() if path not in cut.paths}
    for path, rows in files.items():
        left[path] = File(encoded("".join(line for _, line in rows)), tree[path].kind)
    return left


def _blob_id(file: File) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(file.data), file.data)).hexdigest()
