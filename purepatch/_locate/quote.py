"""One side of a hunk, split into lines for the searches that go line by line."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from .._hunk import Line
from .._outline import continues_block, is_name_field, is_section, is_title
from .._text import indent_of, key_of, keys_of

has_word = re.compile(r"[^\W_]").search
words_of = re.compile(r"\w+").findall


class Quote:
    """The context, and the lines marked `sign`: "-" for the old side, "+" for the new.

    Lines are compared by their keys, and blank ones are passed over. The keys are numbered from 0,
    and gap `n` is what lies just before key `n`. A whole match needs only `text` and `keys`.
    """

    def __init__(self, lines: list[Line], sign: str) -> None:
        self.lines = lines
        self.sign = sign
        self._other = other = "+" if sign == "-" else "-"
        self._own = [line for tag, line in lines if tag != other]
        self.text = "".join(self._own)
        self.keys = keys_of(self.text)
        self.size = len(self._own)  # in lines

    @cached_property
    def indexes(self) -> list[int]:
        """Where each key is in `lines`."""
        lines = enumerate(self.lines)
        return [index for index, (tag, line) in lines if tag != self._other and key_of(line)]

    @cached_property
    def positions(self) -> list[int]:
        """Where each key is among the lines of this side, blank ones included."""
        return [position for position, line in enumerate(self._own) if key_of(line)]

    @cached_property
    def is_context(self) -> list[bool]:
        return [self.lines[index][0] == " " for index in self.indexes]

    @cached_property
    def changed(self) -> list[str]:
        """The keys that are no context."""
        return keys_of("".join([line for tag, line in self.lines if tag == self.sign]))

    @cached_property
    def _edits(self) -> list[tuple[int, str]]:
        """The index and the key of each changed line that has no number: blank, or not its own."""
        keyed = ((i, tag, key_of(line)) for i, (tag, line) in enumerate(self.lines) if tag != " ")
        return [(index, key) for index, tag, key in keyed if tag == self._other or not key]

    @cached_property
    def edited_gaps(self) -> set[int]:
        return {bisect_left(self.indexes, index) for index, _ in self._edits}

    @cached_property
    def other_keys(self) -> set[str]:
        """The keys of the lines that only the other side has, and "" for a changed blank line."""
        return {key for _, key in self._edits}

    @cached_property
    def insertions(self) -> list[int]:
        """The edited gaps that have only context beside them."""
        return [gap for gap in self.edited_gaps if all(self.is_context[max(gap - 1, 0) : gap + 1])]

    def indent(self, number: int) -> str:
        return indent_of(self.lines[self.indexes[number]][1])

    def tag_beside(self, number: int, step: int) -> str:
        """The prefix of the hunk's line just above (-1) or below (1) a key. A space if none."""
        index = self.indexes[number] + step
        return self.lines[index][0] if 0 <= index < len(self.lines) else " "

    def blanks_in(self, gap: int) -> int:
        return self.positions[gap] - self.positions[gap - 1] - 1

    def shifts_in(self, found: str) -> list[int]:
        """How much deeper each key stands in `found`, which is a whole match."""
        lines = enumerate(filter(key_of, found.split("\n")))
        return [len(indent_of(line)) - len(self.indent(number)) for number, line in lines]

    def in_gap(self, gap: int) -> list[Line]:
        """The hunk's lines between two keys."""
        return self.lines[self.indexes[gap - 1] + 1 : self.indexes[gap]]

    @cached_property
    def is_distinctive(self) -> bool:
        """Whether finding this side says anything. A bare `pass` may be anywhere by chance."""
        if not has_word(self.text):
            return False
        if not self.changed:  # what is left of a removal shows only with context on both sides
            return any(0 < gap < len(self.keys) for gap in self.edited_gaps)
        if len(self.keys) > 1:
            return True
        words = set(words_of(self.text))  # one line must share half of them with what it replaces
        return 2 * len(words & set(words_of(" ".join(self.other_keys)))) >= len(words)

    @cached_property
    def names(self) -> set[int]:
        """The keys that name the place: name fields, and the lines that hold or own a change."""
        indexes = {*self._openers(), *self._decorated()}
        return {
            number
            for number, key in enumerate(self.keys)
            if self.indexes[number] in indexes or is_name_field(key)
        }

    def _openers(self) -> Iterator[int]:
        """The indexes of the context that opens a block or a section around a change.

        It reads upward. A line opens a block if it is shallower than the lines below it.
        """
        depth, in_section, lines = -1, False, self.lines
        for is_kept, group in groupby(reversed(range(len(lines))), lambda i: lines[i][0] == " "):
            run = [(index, lines[index][1]) for index in group if key_of(lines[index][1])]
            if not is_kept:
                own = [(index, line) for index, line in run if lines[index][0] == self.sign]
                _, top = min(own or run, default=(0, ""))
                top_depth = len(indent_of(top)) + continues_block(top)  # `else` is inside its `if`
                depth = max(min([depth, *(len(indent_of(line)) for _, line in own)]), top_depth)
                in_section = True
                continue
            for index, line in run:
                key, width = key_of(line), len(indent_of(line))
                if in_section and (is_section(key) or is_title(line, lines[index + 1][1])):
                    in_section = False
                    yield index
                elif width < depth and has_word(key) and key[0] not in ")]":  # not `) -> int:`
                    depth = width
                    yield index

    def _decorated(self) -> Iterator[int]:
        """The indexes of the definitions whose decorators the hunk changes."""
        is_changed = False
        for index, (tag, line) in enumerate(self.lines):
            is_decorator = line.lstrip().startswith(("@", "#["))
            if is_changed and tag == " " and not is_decorator:
                yield index
            is_changed = is_decorator and (is_changed or tag != " ")
