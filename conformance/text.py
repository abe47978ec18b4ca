"""Lines and bytes, as every part of the harness takes them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from .errors import HarnessError

# With their endings. Only a line feed ends a line.
lines_of = re.compile(r"[^\n]*\n|[^\n]+").findall


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def is_crlf(text: str) -> bool:
    return 0 < text.count("\n") == text.count("\r\n")


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many lines two texts share at their start, and how many more at their end."""

    def shared(one: Sequence[str], other: Sequence[str]) -> int:
        differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
        return next(differing, min(len(one), len(other)))

    start = shared(old, new)
    return start, shared(old[start:][::-1], new[start:][::-1])


def fill(page: Path, name: str, text: str) -> None:
    """Puts `text` between the page's two comments of that name."""
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    above, _, rest = decoded(page.read_bytes()).partition(start)
    if end not in rest:
        raise HarnessError(f"{page} has no {start} and {end}")
    page.write_bytes(encoded(f"{above}{start}\n\n{text}\n\n{end}{rest.partition(end)[2]}"))
