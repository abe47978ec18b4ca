"""What a model that read an edit and a result made of them, where no oracle decides.

A line of labels.txt is a key (the hashes of the case and of the result), a label and a reason.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from .trial import Row

LABELS = Path(__file__).with_name("labels.txt")
_UNDECIDED = ("fits", "open")


def add_to(rows: Sequence[Row], path: Path = LABELS) -> None:
    """Also marks the rows that need a label and have none."""
    lines = (line.split(" ", 2) for line in path.read_text("utf-8").splitlines())
    labels = {key: (label, why) for key, label, why in lines}
    results: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        results[row["case"]].update([row["key"]] if "key" in row else [])
    for row in rows:
        if row["verdict"] not in _UNDECIDED:
            continue
        if row["key"] in labels:
            label, row["why"] = labels[row["key"]]
            row["verdict"] = f"labelled-{label}"
        elif row["verdict"] == "open" or len(results[row["case"]]) > 1:
            row["unlabelled"] = True
