"""The inputs that are timed, each with the outcome that it must have. Each takes a seed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from . import edits as e
from .edits import FORMATS, PATH, Edit


@dataclass(frozen=True)
class Sample:
    """A patch for `files`, or the `search` and `replacement` of an edit to the only one."""

    files: dict[str, str]
    patch: str = ""
    search: str = ""
    replacement: str = ""
    after: dict[str, str] = field(default_factory=dict)  # empty if it must be refused
    failed_hunks: int = 0
    closest_line: int = 0

    @property
    def size(self) -> int:
        return sum(map(len, [*self.files.values(), self.patch, self.search, self.replacement]))


def exact(seed: int, lines: int, edits: int, format: str = "unified") -> Sample:
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    conditions = [] if format == "unified" else [e.has_one_place(text)]
    return _patch(text, e.choose(rng, text, edits, *conditions), format)


def drifted(seed: int, lines: int, edits: int, by: int) -> Sample:
    """The file has gained lines at its top since the diff was made."""
    rng = Random(seed)
    text, gained = e.excerpt(rng, lines), e.excerpt(rng, by)
    # The first hunk has no offset to go by, so a twin could be nearer than its target. And a
    # hunk on line 1 may be meant for the top of the file, wherever its context went.
    chosen = e.choose(rng, text, edits, e.has_one_place(text), lambda edit: edit.start > 0)
    files, after = "".join(gained + text), "".join(gained) + e.edited(text, chosen)
    return Sample({PATH: files}, e.unified(text, chosen), after={PATH: after})


def tree(seed: int, files: int) -> Sample:
    rng = Random(seed)
    before, after, patch = {}, {}, ""
    for number in range(files):
        path = f"package{number // 10}/module{number}.py"
        text = e.excerpt(rng, rng.randint(100, 700))
        chosen = e.choose(rng, text, rng.randint(1, 5))
        before[path], after[path] = "".join(text), e.edited(text, chosen)
        patch += e.unified(text, chosen, path)
    return Sample(before, patch, after=after)


def block(seed: int, lines: int, dedent: bool = False) -> Sample:
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    (edit,) = e.choose(rng, text, 1, e.has_one_place(text), *[e.is_indented] * dedent)
    sent = e.dedented(edit) if dedent else edit
    return replace(_block(text, sent), after={PATH: e.edited(text, [edit])})


def stale_block(seed: int, lines: int) -> Sample:
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    (edit,) = e.choose(rng, text, 1, e.has_one_place(text), e.removes_code)
    return replace(_block(text, e.stale(edit)), closest_line=edit.start + 1)


def identical_lines(seed: int, lines: int, edits: int) -> Sample:
    """Only the line numbers tell one place from another."""
    text = ["    0, 0, 0, 0, 0, 0, 0, 0, 0, 0,\n"] * lines
    return _patch(text, e.choose(Random(seed), text, edits))


def trailing_spaces(seed: int, lines: int, edits: int) -> Sample:
    """Every line of the file ends in a space that the diff lacks."""
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    chosen = e.choose(rng, text, edits, e.has_one_place(text))
    real = [_map(edit, lambda x: x if x[0] == "+" else x[:-1] + " \n") for edit in chosen]
    sample = _patch([line[:-1] + " \n" for line in text], real)
    return replace(sample, patch=e.unified(text, chosen))


def lost_indentation(seed: int, lines: int, edits: int) -> Sample:
    """Every hunk is written at the left margin."""
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    chosen = e.choose(rng, text, edits, e.is_indented, e.has_one_place(text))
    return replace(_patch(text, chosen), patch=e.unified(text, [*map(e.dedented, chosen)]))


def long_line(seed: int, characters: int) -> Sample:
    """A word changes in the middle of a minified line."""
    rng = Random(seed)
    line = "".join(e.excerpt(rng, characters // 10)).replace("\n", ";")[: characters - 1] + "\n"
    changed = line[: characters // 2] + "changed" + line[characters // 2 :]
    text = ["// minified\n", line, "// end\n"]
    return _patch(text, [Edit(0, (" " + text[0], "-" + line, "+" + changed, " " + text[2]))])


def stale_hunks(
    seed: int, lines: int, edits: int, format: str = "unified", good: int = 0
) -> Sample:
    """All but the first `good` hunks misquote a line that they remove."""
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    chosen = e.choose(rng, text, edits, e.removes_code, e.has_one_place(text))
    return _refusal(text, [*chosen[:good], *map(e.stale, chosen[good:])], format, edits - good)


def wrong_file(seed: int, lines: int, edits: int) -> Sample:
    rng = Random(seed)
    both = e.excerpt(rng, 2 * lines)
    chosen = e.choose(rng, both[:lines], edits, e.removes_code, e.has_one_place(both))
    patch = e.unified(both, [*map(e.stale, chosen)])
    return Sample({PATH: "".join(both[lines:])}, patch, failed_hunks=edits)


def already_applied(seed: int, lines: int, edits: int) -> Sample:
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    chosen = e.choose(rng, text, edits, e.removes_code, e.has_one_place(text), _is_gone_after)
    return Sample({PATH: e.edited(text, chosen)}, e.unified(text, chosen), failed_hunks=edits)


def long_stale_block(seed: int, lines: int, length: int) -> Sample:
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    start = rng.randrange(lines - length)
    edit = Edit(start, (*("-" + line for line in text[start : start + length]), "+pass\n"))
    return replace(_block(text, e.stale(edit)), closest_line=start + 1)


def among_identical_lines(seed: int, lines: int, edits: int, format: str) -> Sample:
    """Stale hunks that nearly match at every line."""
    text = ["    value = None\n"] * lines
    chosen = e.choose(Random(seed), text, edits, e.removes_code)
    return _refusal(text, [*map(e.stale, chosen)], format, edits)


def ambiguous_block(seed: int, lines: int) -> Sample:
    """A block that matches at every line."""
    text = ["    value = None\n"] * lines
    return _refusal(text, e.choose(Random(seed), text, 1), "search-replace", 1)


def _patch(text: list[str], edits: list[Edit], format: str = "unified") -> Sample:
    patch = FORMATS[format](text, edits)
    return Sample({PATH: "".join(text)}, patch, after={PATH: e.edited(text, edits)})


def _refusal(text: list[str], edits: list[Edit], format: str, failed_hunks: int) -> Sample:
    return Sample({PATH: "".join(text)}, FORMATS[format](text, edits), failed_hunks=failed_hunks)


def _block(text: list[str], edit: Edit) -> Sample:
    return Sample({PATH: "".join(text)}, search="".join(edit.old), replacement="".join(edit.new))


def _map(edit: Edit, change: Callable[[str], str]) -> Edit:
    return replace(edit, body=tuple(map(change, edit.body)))


def _is_gone_after(edit: Edit) -> bool:
    """Some code that the edit removes is nowhere in its result, so it cannot apply twice."""
    new = {line.strip() for line in edit.new} | {""}
    return any(line.strip() not in new for line in edit.old)
