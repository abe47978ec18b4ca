"""Applies the diff that a vendor logged as its result: at the stated lines, or not at all."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from ..text import lines_of

# The first old line, counting from 1, and the lines with their signs but without their endings.
Hunk = tuple[int, list[str]]


def parse(diff: str) -> list[Hunk]:
    parts = re.split(r"(?m)^@@ -(\d+)\S* \+\S+ @@.*\n", diff)
    return [
        (int(start), body.removesuffix("\n").split("\n"))
        for start, body in zip(parts[1::2], parts[2::2], strict=True)
    ]


def applied(text: str, hunks: Iterable[Hunk], key: Callable[[str], str] = str) -> str | None:
    """None if a hunk does not fit. Lines are compared by their `key`."""
    lines, done = lines_of(text), 0
    out: list[str] = []
    for start, body in hunks:
        inserts_only = all(line[:1] in ("+", "\\") for line in body)
        at = min(start, len(lines)) if inserts_only else start - 1
        if at < done:
            return None
        out += lines[done:at]
        for line, following in zip(body, [*body[1:], ""], strict=False):
            sign, content = line[:1] or " ", line[1:]
            if sign == "+":
                out.append(content + "\n" * (not following.startswith("\\")))
            elif sign != "\\":
                if at >= len(lines) or key(lines[at].removesuffix("\n")) != key(content):
                    return None
                out += [lines[at]] * (sign == " ")
                at += 1
        done = at
    return "".join(out + lines[done:])
