"""What the page needs to list each failure, show it and rerun it."""

from __future__ import annotations

import base64
import gzip
import json
from collections.abc import Mapping, Sequence

from .. import rerun
from ..display import one_line, visible
from ..results import FAILURES, Row
from . import older

_NAMES = ("case", "family", "heading", "format", "patcher", "outcome", "expects", "group")
_TEXTS = ("actual", "mismatch", "message")


def packed(rows: Sequence[Row], families: Mapping[str, str]) -> str:
    """JSON, compressed, with each text stored once: most of it repeats."""
    places: dict[str, int] = {}

    def place(text: object) -> int:
        return places.setdefault(str(text), len(places))

    cases = {}
    for row in rows:
        if shown := row.get("shown"):
            parts = [("Case", older.caption(shown["about"])), ("Expected", shown["expected"])]
            parts += [("Input", shown["input"])]
            parts += _quoted(shown["input"]) if row["format"] == "str-replace" else []
            parts += [(f"Before: {name}", text) for name, text in shown["before"].items()]
            cases[one_line(row["case"])] = [(title, place(text)) for title, text in parts]
    failures = [
        [
            *(place(one_line(row[name])) for name in _NAMES),
            *(place(visible(row.get(name, ""))) for name in _TEXTS),
            place(rerun.command(row)),
        ]
        for row in rows
        if row["outcome"] in FAILURES
    ]
    data = {
        "fields": [*_NAMES, *_TEXTS, "rerun"],
        "failures": failures,
        "cases": [*cases.items()],
        "families": [(one_line(name), about) for name, about in families.items()],
        "texts": [*places],
    }
    return base64.b64encode(gzip.compress(json.dumps(data).encode(), 6, mtime=0)).decode()


def _quoted(call: str) -> list[tuple[str, str]]:
    """A call's two texts, line by line: as JSON they are one long line."""
    try:
        edit = json.loads(call)
    except ValueError:  # cut short
        return []
    return [(f"Its {side} text", visible(edit[side])) for side in ("old", "new")]
