"""Says what can be known of a patcher's result, when nobody knows the bytes that were meant."""

from __future__ import annotations

import ast
import posixpath
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import tree_sitter_c
import tree_sitter_java
import tree_sitter_typescript
from tree_sitter import Language, Parser

from ..case import Case, Tree
from .reading import Hunk, hunks_of, paths_in

# right: the bytes of the vendor's tool or of the retry. wrong: provably so.
# fits: the whole new side is there, and nothing else changed. open: only a reader can tell.
Verdict = Literal["right", "wrong", "fits", "open"]
_GRAMMARS = {
    ".c": tree_sitter_c.language,
    ".java": tree_sitter_java.language,
    ".ts": tree_sitter_typescript.language_typescript,
}


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    why: str = ""


def judge(case: Case, result: Tree) -> Finding:
    """For a result that a patcher called a success."""
    if case.expects == "refuse":
        return Finding("wrong", "cut off: the reply ends early")
    if case.after is not None:
        if _is_same(result, case.after, case.before):
            return Finding("right")
        oracle = "the model's retry" if case.basis == "retry" else "the vendor's tool"
        if "".join(_lines(result)) == "".join(_lines(case.after)) and not _is_exact(case):
            return Finding("open", f"{oracle} chose other white space")
        return Finding("wrong", f"other bytes: {oracle} wrote something else")
    named = paths_in(case.patch.decode(errors="replace"))
    if unnamed := sorted(set(case.before).symmetric_difference(result).difference(named)):
        return Finding("wrong", f"changed outside: the file {unnamed[0]}")
    return _by_its_lines(_squeezed(hunks_of(case)), _lines(case.before), _lines(result))


def _is_same(result: Tree, expected: Tree, before: Tree) -> bool:
    """An envelope cannot say whether a file that it adds ends in a newline, and tools differ."""
    return result.keys() == expected.keys() and all(
        expected[path].data in (file.data, file.data + b"\n" * (path not in before))
        for path, file in result.items()
    )


def _is_exact(case: Case) -> bool:
    """Whether the vendor's tool had nothing to forgive, and so no white space to choose."""
    text = b"".join(file.data for file in case.before.values()).decode(errors="replace")
    quotes = ("\n".join(hunk.side(" -")) for hunk in hunks_of(case))
    return case.basis == "reference" and all(quote in text for quote in quotes)


def _by_its_lines(hunks: list[Hunk], before: list[str], after: list[str]) -> Finding:
    # First by characters, since an edit may quote part of a line, or wrap its lines otherwise.
    old_text, new_text = "".join(before), "".join(after)
    is_quoted = all(line in old_text for line in _all(hunks, "-"))
    is_held = all(_holds(hunk, old_text, new_text) for hunk in hunks)
    asked = _net("".join(_all(hunks, "+")), "".join(_all(hunks, "-")))
    if is_quoted and is_held and _net(new_text, old_text) == asked:
        return Finding("fits")
    change = _net(after, before)
    for why in (*_unmade(hunks, before, after, change), *_unasked(hunks, before, change)):
        return Finding("wrong", why)
    if is_quoted and is_held:
        return Finding("open", "the change is not quite what the edit spells out")
    return Finding("open", "the file differs from what the edit quotes")


def _holds(hunk: Hunk, old_text: str, new_text: str) -> bool:
    """Whether the new side is there, and not only because the file had it before."""
    new_side = "".join(hunk.side(" +"))
    is_shorter = new_side in "".join(hunk.side(" -"))
    return new_text.count(new_side) > (0 if is_shorter else old_text.count(new_side))


def _unmade(
    hunks: list[Hunk], before: list[str], after: list[str], change: Counter[str]
) -> Iterator[str]:
    """The parts of the edit that the result lacks."""
    old_text, new_text = "".join(before), "".join(after)
    asked = _net(_all(hunks, "+"), _all(hunks, "-"))
    for number, hunk in enumerate(hunks):
        rewritten_later = set(_all(hunks[number + 1 :], "-"))
        if "".join(hunk.side(" +")) not in new_text:
            changed = [at for at, (sign, _) in enumerate(hunk.lines) if sign != " "] or [0]
            for sign, line in hunk.lines[changed[0] : changed[-1] + 1]:
                is_absent = sign != "-" and line not in new_text and line not in rewritten_later
                is_not_added = sign == "+" and change[line] <= 0 < asked[line] and line in after
                if is_absent or is_not_added:
                    yield f"lost a line: {line}"
        old_side = "".join(hunk.side(" -"))
        if new_text.count(old_side) >= old_text.count(old_side):
            for line in hunk.side("-"):
                if asked[line] < 0 <= change[line] and line in before:
                    yield f"kept a removed line: {line}"


def _unasked(hunks: list[Hunk], before: list[str], change: Counter[str]) -> Iterator[str]:
    """The changes to lines that the edit does not quote."""

    def unquoted(lines: Iterable[str], signs: str) -> list[str]:
        quoted = set(_all(hunks, signs))
        ends = [end for h in hunks for end in h.side(signs)[:1] + h.side(signs)[-1:]]
        return [line for line in lines if line not in quoted and not any(e in line for e in ends)]

    # A patcher may have taken a line of the file for one that the edit misquotes.
    old_text = "".join(before)
    misquoted = sum(line not in old_text for line in _all(hunks, " -"))
    if len(gone := unquoted((-change).elements(), " -")) > misquoted:
        yield f"changed outside: dropped {gone[0]}"
    if invented := unquoted(+change, " +"):
        yield f"changed outside: wrote {invented[0]}"


def _all(hunks: Iterable[Hunk], signs: str) -> list[str]:
    return [line for hunk in hunks for line in hunk.side(signs)]


def _net(more: Iterable[str], less: Iterable[str]) -> Counter[str]:
    net = Counter(more)
    net.subtract(Counter(less))
    return net


def _squeeze(line: str) -> str:
    return "".join(line.split())


def _squeezed(hunks: list[Hunk]) -> list[Hunk]:
    """Without white space, and so without blank lines or hunks that change nothing else."""
    bare = [Hunk([(s, _squeeze(line)) for s, line in h.lines if line.strip()]) for h in hunks]
    return [hunk for hunk in bare if hunk.side(" -") != hunk.side(" +")]


def _lines(tree: Tree) -> list[str]:
    texts = (tree[path].data.decode(errors="replace") for path in sorted(tree))
    return [_squeeze(line) for text in texts for line in text.split("\n") if line.strip()]


def breaks_syntax(before: Tree, result: Tree) -> bool:
    """Whether a file that parsed no longer does."""
    for path, old in before.items():
        suffix, new = posixpath.splitext(path)[1], result.get(path, old)
        if new != old and not _parses(suffix, new.data) and _parses(suffix, old.data):
            return True
    return False


@lru_cache(16)
def _parses(suffix: str, data: bytes) -> bool:
    if suffix in _GRAMMARS:
        return not Parser(Language(_GRAMMARS[suffix]())).parse(data).root_node.has_error
    if suffix != ".py":
        return True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(data)
    except (SyntaxError, ValueError):
        return False
    return True
