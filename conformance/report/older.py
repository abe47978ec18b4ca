"""Reads results that earlier releases stored."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..groups import by
from ..results import BACKWARDS, OR_REFUSAL, REFUSAL, Row

NOTE = (
    "Some of these results do not record what their case expects. That is read from the case where "
    "a patcher failed on it. A case that every patcher got right in the same way is taken to "
    "require that, though it may have allowed the other as well."
)


def with_expects(rows: Sequence[Row]) -> list[Row]:
    by_case = by(rows, "case")
    return [row if "expects" in row else row | _expects(by_case[row["case"]]) for row in rows]


def _expects(rows: Sequence[Row]) -> dict[str, str]:
    if stated := [row["expects"] for row in rows if "expects" in row]:
        found = stated[0]
    elif shown := [row["shown"]["expected"] for row in rows if "shown" in row]:
        text = shown[0]
        found = "refuse" if text == REFUSAL else "either" if text.endswith(OR_REFUSAL) else "apply"
    else:
        applied = {row["applied"] for row in rows if row["outcome"] == "right"}
        found = "either" if len(applied) == 2 else "refuse" if applied == {False} else "apply"
    return {"expects": found}


def caption(about: str) -> str:
    """Each case once said that it was applied with fuzz, whatever the patcher had done."""
    about = re.sub(r"Applied forwards, with fuzz \d+\.$", "", about).strip()
    return re.sub(r"Applied backwards, with fuzz \d+\.$", BACKWARDS, about)
