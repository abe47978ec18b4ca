"""The cuts worth trying on a case, from the coarsest kind to the finest."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher

from ..case import Case
from . import evidence
from .cutting import Cut, Subject, names
from .evidence import Row, Rows, Site, gist
from .layout import Hunk

_STATES_LINES = re.compile(r"@@ -\d|start_line|insert_line|^\d+(,\d+)?[acd]\d|^\*\*\* \d", re.M)
_ENCODED = re.compile(rb"(?im)^(GIT binary patch|Content-Transfer-Encoding: *(base64|quoted))")
_MARGIN, _RIVALS = 3, 3


def sections(subject: Subject) -> Iterator[Cut]:
    """A file's section, with the files that no other part of the input names."""
    case, layout = subject.case, subject.layout
    for section in layout.sections if len(layout.sections) > 1 else ():
        span = range(section.header[0], section.end)
        header = "".join(layout.lines[at] for at in section.header)
        others = [s for s in layout.sections if s is not section]
        elsewhere = "".join(layout.lines[at] for other in others for at in other.header)
        paths = {path for path in (*case.before, *(case.after or ())) if names(header, path)}
        follows = "".join(layout.lines[section.end : section.end + 1])
        is_whole = not follows.strip() or re.match(r"diff |--- |Index: |\*\*\* |```|-- \n", follows)
        if not paths or not is_whole or any(names(elsewhere, path) for path in paths):
            continue
        if case.after is not None or _is_doomed_without(subject, section.hunks):
            yield Cut(frozenset(span), paths=frozenset(paths))


def bystanders(subject: Subject) -> Iterator[Cut]:
    """A file that the input neither names nor changes."""
    case, text = subject.case, "".join(subject.layout.lines)
    text += case.edit.path if case.edit else ""
    quoted = {path for sites in subject.old_sites for site in sites for path, _ in site}
    for path, file in case.before.items():
        if posixpath.basename(path) not in text and re.fullmatch(r"[\w./-]+", path, re.ASCII):
            if case.after is not None:
                yield from [Cut(paths=frozenset([path]))] * (case.after.get(path) == file)
            elif path not in quoted and any(name in text for name in case.before):
                yield Cut(paths=frozenset([path]))


def hunks(subject: Subject) -> Iterator[Cut]:
    """A hunk, with every line like those that it changes."""
    lines = _lines_by_gist(subject)
    for hunk in subject.layout.hunks if not _shown_rows(subject) else ():
        changed = {gist(line.text) for line in hunk.lines if line.sign != " "}
        if not hunk.span:
            continue
        if subject.case.after is None:
            yield from [Cut(frozenset(hunk.span))] * _is_doomed_without(subject, [hunk])
        elif undone := _undone(subject, hunk):
            yield undone
        elif changed <= lines.keys():
            yield Cut.of([Cut(frozenset(hunk.span)), *(lines[key] for key in changed)])


def unquoted_lines(subject: Subject) -> Iterator[Cut]:
    """A line of a file that no hunk is about."""
    case, layout = subject.case, subject.layout
    if _ENCODED.search(case.patch) or (case.after is None and not layout.hunks):
        return
    needed = _named_rows(subject) | _stated_rows(subject)
    moved = [path for path in subject.after if path not in case.before]
    for path, rows in subject.before.items():
        if case.after is None:
            yield from _of_refusal(subject, path, needed)
            continue
        # A renamed file is paired with the new one that shares the most with it.
        lines = {line for _, line in rows}
        shared = {new: len(lines & {line for _, line in subject.after[new]}) for new in moved}
        copied = [new for new in moved if 2 * shared[new] > len(lines)]
        if path in subject.after and not (copied and b"copy from" in case.patch):
            yield from _of_edit(subject, path, path, needed)
        elif (
            path not in case.after
            and len(copied) == 1
            and names(_headers(subject, copied[0]), path)
        ):
            yield from _of_edit(subject, path, copied[0], needed)


def quoted_lines(subject: Subject) -> Iterable[Cut]:
    """A line of a hunk, with every line like it."""
    return _lines_by_gist(subject).values()


def written_lines(subject: Subject) -> Iterator[Cut]:
    """A line of a file that the input spells out whole, or of the file that this replaces."""
    lines = subject.layout.lines
    for path, rows in subject.after.items() if not subject.layout.hunks else ():
        content = [line for _, line in rows]
        starts = [at for at in range(len(lines)) if lines[at : at + len(content)] == content]
        if len(starts) == 1 and rows != subject.before.get(path):
            for at, _ in rows:
                yield Cut(frozenset([starts[0] + at]), after=frozenset([(path, at)]))
            for at, _ in subject.before.get(path, ()):
                yield Cut(before=frozenset([(path, at)]))


def kinds_for(case: Case) -> list[Callable[[Subject], Iterable[Cut]]]:
    """Lines all stay where the answer rests on the file as a whole, as on its syntax."""
    is_spoiled = case.may_refuse and case.basis == "policy"
    if is_spoiled or any(path.endswith(".ipynb") for path in case.before):
        return [sections, bystanders, hunks]
    return [sections, bystanders, hunks, unquoted_lines, quoted_lines, written_lines]


def _headers(subject: Subject, path: str) -> str:
    layout = subject.layout
    headers = ("".join(layout.lines[at] for at in section.header) for section in layout.sections)
    return "".join(header for header in headers if names(header, path))


def _undone(subject: Subject, hunk: Hunk) -> Cut | None:
    """Where a hunk's two sides each stand once, the lines that it changes go from both trees."""
    gone: list[frozenset[Row]] = []
    for sign, files in (("-", subject.before), ("+", subject.after)):
        side = [line for line in hunk.lines if line.sign in (" ", sign)]
        wanted = [line.text.rstrip() for line in side]
        places = [
            (path, at)
            for path, rows in files.items()
            for at, first in rows
            if [first.rstrip()] == wanted[:1]
            and [line.rstrip() for _, line in rows[at : at + len(wanted)]] == wanted
        ]
        if len(places) != 1:
            return None
        path, start = places[0]
        gone.append(frozenset((path, at) for at, x in enumerate(side, start) if x.sign == sign))
    others = [other for other in subject.layout.hunks if other is not hunk]
    for sign, files, rows_gone in zip("-+", (subject.before, subject.after), gone, strict=True):
        for other in others:
            sites = evidence.sites(other.side(sign), files)
            if not sites or any(
                site & rows_gone for site in sites if len(site) == max(map(len, sites))
            ):
                return None
    return Cut(frozenset(hunk.span), gone[0], gone[1])


def _is_doomed_without(subject: Subject, leaving: list[Hunk]) -> bool:
    """Those that leave are sound, and another removes a line that is nowhere."""
    every = subject.layout.hunks
    rows = [line for rows in subject.before.values() for _, line in rows]
    text = "".join(map(gist, [*rows, *(x.text for h in every for x in h.lines if x.sign == "+")]))
    goes = [any(hunk is other for other in leaving) for hunk in every]
    return all(subject.is_sound(n) for n in range(len(every)) if goes[n]) and any(
        line.sign == "-" and gist(line.text) not in text
        for n, hunk in enumerate(every)
        for line in hunk.lines
        if not goes[n]
    )


def _lines_by_gist(subject: Subject) -> dict[str, Cut]:
    """Only where the hunks account for every such line that comes or goes."""
    case, layout = subject.case, subject.layout
    if case.after is None or _ENCODED.search(case.patch):
        return {}
    balance: Counter[str] = Counter()
    inputs: dict[str, set[int]] = defaultdict(set)
    before, after = _by_gist(subject.before), _by_gist(subject.after)
    fixed = {gist(subject.before[path][at][1]) for path, at in _named_rows(subject)}
    fixed.update(key for key in map(gist, _outside_hunks(subject).split("\n")) if key)
    for hunk in layout.hunks:
        for line in hunk.lines:
            key = gist(line.text)
            balance[key] += {"+": 1, "-": -1, " ": 0}[line.sign]
            inputs[key].update(line.at)
            if not line.at or (line.sign != "+" and key not in before):
                fixed.add(key)
        for side in map(hunk.side, "-+") if case.edit else ():  # it may end inside a line
            fixed.update(map(gist, side[:1] + side[-1:]))
    return {
        key: Cut(frozenset(inputs[key]), frozenset(before[key]), frozenset(after[key]))
        for key in inputs
        if key not in fixed and len(after[key]) - len(before[key]) == balance[key]
    }


def _by_gist(files: Rows) -> dict[str, list[Row]]:
    found = defaultdict(list)
    for path, rows in files.items():
        for at, line in rows:
            found[gist(line)].append((path, at))
    return found


def _outside_hunks(subject: Subject) -> str:
    layout = subject.layout
    inside = {at for hunk in layout.hunks for line in hunk.lines for at in line.at}
    return "".join(line for at, line in enumerate(layout.lines) if at not in inside)


def _shown_rows(subject: Subject) -> set[Row]:
    """A stretch of a file that a reply shows beside its hunks. It must stay a true quotation."""
    lines = _outside_hunks(subject).split("\n") if subject.layout.hunks else []
    shown = {key for key in map(gist, lines) if re.search(r"\w", key)}
    rows: set[Row] = set()
    for path, file in subject.before.items():
        if found := [at for at, line in file if gist(line) in shown]:
            stretch = range(max(found[0] - _MARGIN, 0), min(found[-1] + _MARGIN + 1, len(file)))
            rows.update((path, at) for at in stretch)
    return rows


def _named_rows(subject: Subject) -> set[Row]:
    """The lines that a heading or an anchor names, or that an input of unknown form quotes."""
    text = _outside_hunks(subject)
    whole = gist(text.replace("\\", ""))
    headings = [key for key in map(gist, re.findall(r"(?m)^@@(?:.*?@@)?(.*)", text)) if key]
    return _shown_rows(subject) | {
        (path, at)
        for path, rows in subject.before.items()
        for at, line in rows
        if (key := gist(line.replace("\\", "")))
        and ((re.search(r"\w\w", key) and key in whole) or any(name in key for name in headings))
    }


def _stated_rows(subject: Subject) -> set[Row]:
    """What stands at a hunk's stated place, if the hunk's text does not settle the matter."""
    rows: set[Row] = set()
    for number, hunk in enumerate(subject.layout.hunks):
        stated, path = subject.stated(number), subject.target(number, subject.case.before)
        if stated is not None and path and (subject.case.after is None or not hunk.side("-")):
            rows.update((path, at) for at in range(stated, stated + len(hunk.side("-")) + 2))
    return rows


def _around(sites: Iterable[Site], path: str, quoted: list[str], files: Rows) -> set[int]:
    """Each site from end to end, with room for the lines that it misquotes."""
    rows: set[int] = set()
    for site in sites:
        if min(site)[0] == path:
            first, last = min(site)[1], max(site)[1]
            there = [gist(line) for _, line in files[path][first : last + 1]]
            is_whole = there == [*map(gist, quoted)]
            room = 0 if is_whole else max(len(quoted) - len(site), 1)
            rows.update(range(first - room, last + room + 1))
            # The hunk may have skipped lines, and go on farther off.
            for key in {*map(gist, quoted)} - {*there, ""}:
                same = [at for at, line in files[path] if gist(line) == key]
                rows.update([at for at in same if at < first][-1:])
                rows.update([at for at in same if at > last][:1])
    return rows


def _of_refusal(subject: Subject, path: str, needed: set[Row]) -> Iterator[Cut]:
    """Keeps the places that a hunk most resembles, since they are the reason to refuse."""
    kept = {at for name, at in needed if name == path}
    for hunk in subject.layout.hunks:
        changes = [[line.text for line in hunk.lines if line.sign == sign] for sign in "-+"]
        for quoted in (hunk.side("-"), hunk.side("+"), *changes):
            if re.search(r"\w", "".join(quoted)) or quoted == hunk.side("-"):
                sites = sorted(evidence.sites(quoted, subject.before), key=len, reverse=True)
                kept |= _around(sites[:_RIVALS], path, quoted, subject.before)
    for at, _ in subject.before[path]:
        if kept.isdisjoint((at - 1, at, at + 1)):
            yield Cut(before=frozenset([(path, at)]))


def _of_edit(subject: Subject, path: str, new_path: str, needed: set[Row]) -> Iterator[Cut]:
    old, new = (
        [line for _, line in rows] for rows in (subject.before[path], subject.after[new_path])
    )
    blocks = SequenceMatcher(None, old, new, len(old) > 2_000).get_opcodes()
    pairs = [(a + n, c + n) for tag, a, b, c, _ in blocks if tag == "equal" for n in range(b - a)]
    kept = [{at for name, at in needed if name == path}, set[int]()]
    for side, (sign, name, files) in enumerate(
        (("-", path, subject.before), ("+", new_path, subject.after))
    ):
        changes = [block[1 + 2 * side : 3 + 2 * side] for block in blocks if block[0] != "equal"]
        changed = {at for a, b in changes for at in range(int(a) - 1, int(b) + 1)}
        explained: set[int] = set()
        for hunk in subject.layout.hunks:
            quoted = hunk.side(sign)
            sites = evidence.sites(quoted, files)
            near = [s for s in sites if changed & _around([s], name, [*quoted, ""], files)]
            best = [s for s in sites if len(s) == max(map(len, sites))]
            if not near or max(map(len, near)) < len(best[0]):
                near += best
            explained |= _around(near, name, quoted, files)
            if not sites or "..." in map(
                gist, quoted
            ):  # its lines are scattered, or inside longer ones
                keys = {key for key in map(gist, quoted) if re.search(r"\w", key)}
                found = [at for at, line in files[name] if any(key in gist(line) for key in keys)]
                explained.update(at + step for at in found for step in (-1, 0, 1))
                if found and "..." in map(gist, quoted):  # which stands for the lines between
                    explained.update(range(found[0], found[-1]))
        kept[side] |= explained
        for a, b in changes:
            if explained.isdisjoint(range(int(a) - 1, int(b) + 1)):
                kept[side].update(range(int(a) - _MARGIN, int(b) + _MARGIN))
    outside = _outside_hunks(subject)
    if old != new and all(word in outside for word in re.findall(r"\w+", "".join(new))):
        return  # the input spells the file out
    if not subject.layout.hunks or subject.case.may_refuse:  # what stands near may be the doubt
        kept[0] = {at + step for at in kept[0] for step in range(-_MARGIN, _MARGIN + 1)}
    # Numbers that cannot be rewritten stay true if nothing above them goes.
    numbered = {subject.layout.lines[at] for hunk in subject.layout.hunks for at in hunk.numbered}
    unknown = "".join(x for x in outside.splitlines(True) if x not in numbered)
    pasted = [evidence.GUTTER.match(x) for hunk in subject.layout.hunks for x in hunk.side("-")]
    if _STATES_LINES.search(unknown) or (pasted and all(pasted)):
        kept[0].update(range(max(kept[0], default=0)))
    for at, new_at in pairs:
        if at not in kept[0] and new_at not in kept[1]:
            yield Cut(before=frozenset([(path, at)]), after=frozenset([(new_path, new_at)]))
