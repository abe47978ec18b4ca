"""The files that scenarios edit: our own, or those of any source tree."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from random import Random

from ..errors import HarnessError
from ..text import lines_of
from .hunks import Hunk, indentation

TEXTS = Path(__file__).with_name("texts")
# These have block comments, and functions that resemble each other, so they serve in both lists.
_BRACED = ("src/tank.rs", "src/library/Shelf.java", "web/src/Orders.jsx", "drivers/port.c")
_BUILT_IN = (
    "books/ledger.py",
    "internal/queue/queue.go",
    "src/ring.c",
    "web/src/basket.ts",
    "deploy/services.yaml",
    "docs/guide.md",
    "Makefile",
    *_BRACED,
)
# Texts in which most lines have a twin, for the hard families.
_REPETITIVE = (
    "web/package-lock.json",
    "poetry.lock",
    "ci/checks.yml",
    "etc/sites.ini",
    "tests/test_desk.py",
    "api/handlers.go",
    "parcels/store.py",
    "deploy/services.yaml",
    *_BRACED,
)
MOST_FILES, _MOST_BYTES, _FEWEST_LINES = 300, 40_000, 10
PLAIN_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)
# What is cached or installed in a tree differs from machine to machine.
_NOT_OWN = ("__pycache__", "site-packages", "dist-packages")
# Families add CRs and BOMs themselves, so that they know where they are.
_UNSUITABLE = re.compile(r"[\x00-\x08\r\x0e-\x1f\ufeff\ufffd]|^.{1000}", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """UTF-8 text with LF endings and a final newline."""

    path: str
    text: str
    # What a real commit did to it, as hunks with no context. Otherwise edits are invented.
    changes: tuple[Hunk, ...] = field(default=(), compare=False)

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return tuple(lines_of(self.text))

    @cached_property
    def unit(self) -> str:
        """One level of indentation."""
        indents = [indentation(line) for line in self.lines if line.strip()]
        steps = [
            deeper[len(outer) :]
            for outer, deeper in pairwise(indents)
            if deeper != outer and deeper.startswith(outer)
        ]
        return max(("    ", "  ", "\t"), key=steps.count)


def built_in() -> list[Source]:
    return [_text_of(path) for path in _BUILT_IN]


def repetitive() -> list[Source]:
    return [_text_of(path) for path in _REPETITIVE]


def _text_of(path: str) -> Source:
    return Source(path, (TEXTS / f"{Path(path).name}.txt").read_text(encoding="utf-8"))


def from_tree(root: Path, rng: Random) -> list[Source]:
    """A seeded sample of the text files under `root`. Hidden files and links are left out."""
    paths: list[Path] = []
    for directory, inner, names in os.walk(root):
        inner[:] = [name for name in inner if PLAIN_NAME.fullmatch(name) and name not in _NOT_OWN]
        paths += (Path(directory, name) for name in names if PLAIN_NAME.fullmatch(name))
    paths.sort()
    rng.shuffle(paths)
    found = []
    for path in paths:
        if text := _suitable_text(path):
            found.append(Source(path.relative_to(root).as_posix(), text))
            if len(found) == MOST_FILES:
                break
    if not found:
        raise HarnessError(
            f"{root} has no file to make cases from: one needs to be UTF-8 text of at least "
            f"{_FEWEST_LINES} lines and at most {_MOST_BYTES} bytes"
        )
    return found


def _suitable_text(path: Path) -> str | None:
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _MOST_BYTES:
            return None
        text = path.read_text(encoding="utf-8-sig").removesuffix("\n") + "\n"
    except (OSError, UnicodeDecodeError):
        return None
    return text if is_suitable(text) else None


def is_suitable(text: str) -> bool:
    fits = text.count("\n") >= _FEWEST_LINES and len(text) <= _MOST_BYTES + 1
    return fits and text.endswith("\n") and not _UNSUITABLE.search(text)
