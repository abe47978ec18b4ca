"""One side of a hunk, split into lines for the searches that go line by line."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import groupby

from .._hunk import Line
from .._outline import is_section
from .._text import indent_of, key_of

_UNDERLINE = re.compile(r"([-=~^])\1\1+$")
_NAME_FIELD = re.compile(
    r"""[-{\s"']*(?:name|id|key|msgid(?= ))["']? ?[:= ] ?(?:["']|[\w./@-]+,?$)"""
    r"""|<(?:name|id|key|artifactId)>|["']--?\w[\w-]*["'],"""  # also in XML, and an option's
)
_CONTINUES = re.compile(r"[}\s]*(?:else|elif|elsif|except|catch|finally)\b|\s*\{\s*$")

has_word = re.compile(r"[^\W_]").search
words_of = re.compile(r"\w+").findall


class Quote:
    """The context, and the lines marked `sign`: "-" for the old side, "+" for the new.

    Lines are compared by their keys, and blank ones are passed over.
    """

    def __init__(self, lines: list[Line], sign: str) -> None:
        self.lines = lines
        self.sign = sign
        self.text = "".join([line for tag, line in lines if tag in (" ", sign)])
        self.size = 0  # in lines
        self.keys: list[str] = []
        self.indexes: list[int] = []  # of each key, into `lines`
        self.positions: list[int] = []  # and among the lines of this side
        self.is_context: list[bool] = []
        self.edited_gaps: set[int] = set()  # the keys that other changed lines come just before
        self.other_keys: set[str] = set()  # of those lines
        for index, (tag, line) in enumerate(lines):
            key = key_of(line)
            self.size += tag in (" ", sign)
            if key and tag in (" ", sign):
                self.keys.append(key)
                self.indexes.append(index)
                self.positions.append(self.size - 1)
                self.is_context.append(tag == " ")
            elif tag != " ":
                self.edited_gaps.add(len(self.keys))
                self.other_keys.add(key)

    def line(self, number: int) -> str:
        return self.lines[self.indexes[number]][1]

    def between(self, above: int, below: int) -> list[Line]:
        """The hunk's lines between two keys. Either may be just past an end."""
        first = self.indexes[above] + 1 if above >= 0 else 0
        return self.lines[first : self.indexes[below] if below < len(self.keys) else None]

    @cached_property
    def insertions(self) -> list[int]:
        """The edited gaps that have only context beside them."""
        return [gap for gap in self.edited_gaps if all(self.is_context[max(gap - 1, 0) : gap + 1])]

    @cached_property
    def names(self) -> set[int]:
        """The keys that name the place: those that open what holds a change, and name fields."""
        names = {n for n, key in enumerate(self.keys) if _NAME_FIELD.match(key)}
        numbers = {index: number for number, index in enumerate(self.indexes)}
        depth, in_section = -1, False
        for is_kept, group in groupby(
            reversed(list(enumerate(self.lines))), lambda x: x[1][0] == " "
        ):
            run = [(index, line) for index, (_, line) in group if key_of(line)]
            if not is_kept:
                top = min(run, key=lambda each: (each[0] not in numbers, each[0]), default=(0, ""))
                widths = [len(indent_of(line)) for index, line in run if index in numbers]
                # An `else` or a lone `{` belongs to a line above that is at its own depth.
                own = len(indent_of(top[1])) + bool(_CONTINUES.match(top[1]))
                depth, in_section = max(min([depth, *widths]), own), True
            for index, line in run if is_kept else ():
                key, width = key_of(line), len(indent_of(line))
                if in_section and (is_section(key) or self._is_title(index)):
                    names.add(numbers[index])
                    in_section = False
                elif width < depth and has_word(key) and key[0] not in ")]":  # a signature's end
                    names.add(numbers[index])
                    depth = width
        return names | self._decorated()

    def _is_title(self, index: int) -> bool:
        """Whether a line heads what follows without indenting it: a title, or a list's key."""
        line, below = self.lines[index][1], "".join(x for _, x in self.lines[index + 1 : index + 2])
        if line.rstrip().endswith(":") and below.startswith(indent_of(line) + "- "):
            return True
        return bool(_UNDERLINE.match(below.strip())) or (line[:2] == "# " and below.isspace())

    def _decorated(self) -> set[int]:
        """The definitions whose decorators the hunk changes."""
        found, is_changed = set(), False
        for index, (tag, line) in enumerate(self.lines):
            if line.lstrip().startswith(("@", "#[")):
                is_changed |= tag != " "
                continue
            if is_changed and tag == " " and line.strip():
                found.add(self.indexes.index(index))
            is_changed = False
        return found

    @cached_property
    def is_distinctive(self) -> bool:
        """Whether finding this side says anything. A bare `pass` may be anywhere by chance."""
        own = [key for key, kept in zip(self.keys, self.is_context, strict=True) if not kept]
        if not any(map(has_word, self.keys)):
            return False
        if not own:  # what is left of a removal shows only if it had context on both sides
            return any(0 < gap < len(self.keys) for gap in self.edited_gaps)
        if len(self.keys) > 1:
            return True
        words = set(words_of(own[0]))
        return 2 * len(words & set(words_of(" ".join(self.other_keys)))) >= len(words)
