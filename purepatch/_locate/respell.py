"""Undoes what a viewer, an encoder or a formatter did to a hunk whose text is not in the file.

Each function gives the hunk as it may have been meant. That counts only if it then matches.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from unicodedata import normalize

from .._hunk import DIFF, Address, Hunk
from .._text import GUTTER, key_of, split_lines
from .layout import in_file_layout
from .search import Search

_BARS = ("|", "\u2502")
_ENTITIES = {
    "&lt;": "<",
    "&gt;": ">",
    "&amp;": "&",
    "&quot;": '"',
    "&#34;": '"',
    **dict.fromkeys(("&apos;", "&#39;", "&#x27;", "&#039;"), "'"),
}
_CODE_POINT = r"(?i)\\u(?!00[01]|d[89a-f])([0-9a-f]{4})"  # but no control or surrogate
_QUOTES = {"\\" + mark: mark for mark in ('"', "'", "`", "${")}
_ESCAPES = {**_QUOTES, "\\\\": "\\", "\\n": "\n", "\\r": "\r", "\\t": "\t"}


def without_gutter(search: Search) -> Iterator[Hunk]:
    """Without a viewer's `12 | ` before each line. Its numbers then say where the hunk is."""
    hunk, source = search.hunk, search.source
    if not re.match(GUTTER, hunk.old):
        return
    found = [re.match(GUTTER, line) for line in split_lines(hunk.old) if line.strip()]
    numbers = [int(each[1]) for each in found if each]
    if len(numbers) < len(found) or numbers != sorted(set(numbers)):
        return
    # Only the mark that the old lines use is a gutter in the new ones.
    marks = {each[2].strip(" ") for each in found if each}
    if "\t" in marks:
        marks.add("")  # on a blank line, the tab may have been trimmed
    reach, line = numbers[-1] - numbers[0] + 1 + hunk.new.count("\n"), numbers[0] - 1
    # A space after a bar is the gutter's, unless some line has none or the file says otherwise.
    tight = re.sub("(?m)^" + GUTTER, "", hunk.old).replace("\r", "")
    is_tight = re.search(rf"(?m)^{GUTTER}(?<=[|\u2502])\S", hunk.old + hunk.new)
    space = "" if is_tight or "\n" + tight in "\n" + source.with_lf else " "

    def cut(row: str) -> str:
        gutter = re.match(GUTTER, row)
        if not gutter or (mark := gutter[2].strip(" ")) not in marks:
            return row
        if mark == ":" and abs(int(gutter[1]) - numbers[0]) > reach:
            return row  # a key of a table
        return row[gutter.end() :].removeprefix(space if mark in _BARS else "")

    stripped = hunk.respelled(lambda text: "".join(map(cut, split_lines(text))))
    if not stripped.old.strip():
        return
    if not marks.isdisjoint(_BARS) and _has_bar(stripped.added) and not _has_bar(stripped.old):
        return  # a gutter with no number, or the line's own bar
    if marks == {":"} and len(numbers) == 1:  # likelier a key of a table, unless the line is there
        if key_of(source.rows(line, line + 1)) != key_of(stripped.old):
            return
    yield stripped.but(address=Address(line))


def _has_bar(lines: str) -> bool:
    return any(line.lstrip(" +").startswith(_BARS) for line in split_lines(lines))


def without_entities(search: Search) -> Iterator[Hunk]:
    """With `<` for `&lt;`."""
    hunk = search.hunk
    if "&" not in hunk.old:
        return
    encoded = {_ENTITIES[each] for each in _used(_ENTITIES, hunk.old)}
    # New text that has those characters as they are was not encoded, so its entities are meant.
    is_plain = any(mark in re.sub("|".join(_ENTITIES), "", hunk.added) for mark in encoded)
    if encoded and not (is_plain and _used(_ENTITIES, hunk.added)):
        yield hunk.respelled(partial(_undone, _ENTITIES))


def without_escapes(search: Search) -> Iterator[Hunk]:
    r"""With `"` for `\"`. An escape that only the new text has may be meant, and then stays."""
    hunk = search.hunk
    if "\\u" in hunk.old:
        yield hunk.respelled(partial(re.sub, _CODE_POINT, lambda found: chr(int(found[1], 16))))
    if "\\" not in hunk.old or not (in_old := _used(_ESCAPES, hunk.old)):
        return
    only_new = _used(_ESCAPES, hunk.new) - in_old - _QUOTES.keys()
    strings = re.findall(r"\\.|(\"[^\"]*\"|'[^']*')", hunk.new)
    if "\\n" in in_old and any("\\n" in each for each in strings):
        return  # its quotes are not escaped, so that line break may be the string's own
    # A mark that the new text also has bare was not escaped on the way, so its escape is meant.
    bare = re.sub(r"\\.", "", hunk.new)
    meant = {each: each for each, mark in _QUOTES.items() if mark in bare and each not in in_old}
    is_one_line = "\n" not in hunk.old[:-1] + hunk.new[:-1] and hunk.kind != DIFF
    if "\\n" in in_old | only_new:
        is_all_escaped = is_one_line and "\\n" in in_old
    else:
        is_all_escaped = not only_new or "\\\\" in in_old
    has_more_than_quotes = "\\\\" in in_old | only_new or "\\t" in in_old
    if is_all_escaped:
        yield hunk.respelled(partial(_undone, _ESCAPES | meant))
    elif not has_more_than_quotes and not (only_new and is_one_line):
        yield hunk.respelled(partial(_undone, _QUOTES | meant))


def _used(table: dict[str, str], text: str) -> set[str]:
    return set(re.findall("|".join(map(re.escape, table)), text))


def _undone(table: dict[str, str], text: str) -> str:
    return re.sub("|".join(map(re.escape, table)), lambda found: table[found[0]], text)


def in_other_unicode_form(search: Search) -> Iterator[Hunk]:
    if not search.hunk.old.isascii():
        yield search.hunk.respelled(partial(normalize, "NFC"))
        yield search.hunk.respelled(partial(normalize, "NFD"))


# Each is named for its repair. They are tried in this order.
RESPELLINGS: dict[str, Callable[[Search], Iterator[Hunk]]] = {
    "line-numbers": without_gutter,
    "entities": without_entities,
    "escapes": without_escapes,
    "unicode-form": in_other_unicode_form,
    "layout": in_file_layout,
}
