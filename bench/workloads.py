"""The inputs that are timed, each with the outcome that it must have. Each takes a seed."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random

from conformance import corpus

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
    format: str = "unified"
    repeat: int = 1  # how many times the lines of `patch` are sent, where they are predictions

    @property
    def size(self) -> int:
        sent = self.patch or self.search + self.replacement
        return len("".join(self.files.values()).encode()) + len(sent.encode()) * self.repeat


def exact(seed: int, lines: int, edits: int, format: str = "unified") -> Sample:
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    conditions = [] if format == "unified" else [e.has_one_place(text)]
    return _patch(text, e.choose(rng, text, edits, *conditions), format)


def same_edits(seed: int, lines: int, edits: int, format: str) -> Sample:
    """Edits that are the same in every format, since none needs a line number."""
    rng = Random(seed)
    text = e.excerpt(rng, lines)
    chosen = e.choose(rng, text, edits, e.has_one_place(text))
    first = _block(text, chosen[0])
    return replace(_patch(text, chosen, format), search=first.search, replacement=first.replacement)


def in_a_reply(seed: int, lines: int, edits: int) -> Sample:
    """The diff of `exact`, in a fence between two sentences."""
    sample = exact(seed, lines, edits)
    return replace(sample, patch=_reply(sample.patch))


def clean_case(number: int) -> Sample:
    """From the corpus's `clean` family, one of the diffs that change one text file."""
    return _clean_cases()[number]


def predictions(rows: int, lines: tuple[int, int], most_edits: int) -> Sample:
    """A hundred predictions, each for a file of its own, repeated. Every other one is a reply."""
    rng, sample, sent = Random(0), Sample({}, repeat=rows // 100), []
    for number in range(100):
        path = f"package{number // 10}/module{number}.py"
        text = e.excerpt(rng, rng.randint(*lines))
        chosen = e.choose(rng, text, rng.randint(1, most_edits), e.has_one_place(text))
        sample.files[path], sample.after[path] = "".join(text), e.edited(text, chosen)
        diff = e.unified(text, chosen, path)
        sent.append(json.dumps({"model_patch": _reply(diff) if number % 2 else diff}))
    return replace(sample, patch="\n".join(sent))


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
    chosen = e.choose(rng, text, edits, e.is_indented, e.keeps_depths, e.has_one_place(text))
    return replace(_patch(text, chosen), patch=e.unified(text, [*map(e.dedented, chosen)]))


def repetitive(blocks: int, newline: str = "\n", dedent: bool = False) -> Sample:
    """A block for each record of a list in which no single line tells one from the others."""
    text, edits = [], []
    for number in range(blocks):
        name = [f"    - zone: {number % 100}\n", f"      rack: {number // 100}\n"]
        change = ("-      enabled: true\n", "+      enabled: false\n", "       retries: 3\n")
        edits.append(Edit(len(text), (*(" " + line for line in name), *change)))
        text += [*edits[-1].old, "      timeout: 30\n"]
    patch = e.search_replace(text, [*map(e.dedented, edits)] if dedent else edits)
    before, after = (x.replace("\n", newline) for x in ("".join(text), e.edited(text, edits)))
    return Sample({PATH: before}, patch, after={PATH: after}, format="search-replace")


def tags_in_prose(blocks: int) -> Sample:
    """Between the blocks are sentences with markup in them."""
    before, after = ([f"limit_{n} = {value}\n" for n in range(blocks)] for value in (10, 20))
    patch = "".join(
        f"Next, <b>limit_{n}</b> is doubled.\n\n{_search_replace(before[n], after[n])}\n"
        for n in range(blocks)
    )
    return Sample({PATH: "".join(before)}, patch, after={PATH: "".join(after)})


def minified(matches: int) -> Sample:
    """A call that breaks one long line after each rule. The new breaks take the file's CRLF."""
    rules = [f".column-{n}{{width:{n}px}}" for n in range(matches)]
    call = {"path": "site.css", "old_string": "}", "new_string": "}\n", "replace_all": True}
    before, after = "".join(rules) + "\r\n", "\r\n".join(rules) + "\r\n\r\n"
    return Sample({"site.css": before}, json.dumps(call), after={"site.css": after})


def inside_lines(edits: int, format: str) -> Sample:
    """Edits that each quote part of one line, in a file with twenty lines for each."""
    before = [f"    total_{n} = fetch({n}, retries={n % 7})\n" for n in range(20 * edits)]
    after = [line if n % 20 else line.replace("fetch", "load") for n, line in enumerate(before)]
    pairs = [(f"fetch({n},", f"load({n},") for n in range(0, 20 * edits, 20)]
    if format == "search-replace":
        patch = "".join(_search_replace(old + "\n", new + "\n") for old, new in pairs)
    else:
        listed = [{"old_string": old, "new_string": new} for old, new in pairs]
        patch = json.dumps({"path": PATH, "edits": listed})
    return Sample({PATH: "".join(before)}, patch, after={PATH: "".join(after)})


def many_matches(matches: int, replace_all: bool) -> Sample:
    """A table of zeros, in which a zero is to change. Without `replace_all` that is ambiguous."""
    text = ("0," * 39 + "0\n") * (matches // 40)
    after = {PATH: text.replace("0", "1")} if replace_all else {}
    return Sample({PATH: text}, search="0", replacement="1", after=after)


def large_file(megabytes: int, added: str, first: str = "# A large file.") -> Sample:
    """One line is added in the middle. An emoji makes a Python text four times the size."""
    lines = e.excerpt(Random(0), megabytes * 40_000)
    text = [first + "\n", *"".join(lines)[: megabytes * 10**6].splitlines(keepends=True)[:-1]]
    middle = len(text) // 2
    context = [" " + line for line in text[middle : middle + 6]]
    return _patch(text, [Edit(middle, (*context[:3], f"+{added}\n", *context[3:]))])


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


@cache
def _clean_cases() -> list[Sample]:
    samples = []
    for case in corpus.load(None).cases:
        if case.family == "clean" and case.after and not case.reverse:
            changed = [
                p for p in {*case.before, *case.after} if case.before.get(p) != case.after.get(p)
            ]
            if len(changed) == 1 and case.before.keys() == case.after.keys():
                (path,) = changed
                texts = case.before[path].data, case.patch, case.after[path].data
                with suppress(UnicodeDecodeError):
                    before, patch, after = map(bytes.decode, texts)
                    samples.append(Sample({path: before}, patch, after={path: after}))
    return samples


def _reply(diff: str) -> str:
    before = "I have changed `parse()` in `module.py`, so that it handles `{}` too:"
    return (
        f"{before}\n\n```diff\n{diff}```\n\nThe function now returns early, and the tests pass.\n"
    )


def _search_replace(old: str, new: str) -> str:
    return f"{PATH}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def _patch(text: list[str], edits: list[Edit], format: str = "unified") -> Sample:
    patch = FORMATS[format](text, edits)
    return Sample({PATH: "".join(text)}, patch, after={PATH: e.edited(text, edits)}, format=format)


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
