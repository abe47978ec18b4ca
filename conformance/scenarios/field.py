"""Model-written cases, each with a fault seen in a bug report, a real log or our own testing."""

from __future__ import annotations

import json

from .. import case_json
from .family import Family
from .sources import TEXTS

_CASES = [
    case_json.decode(json.loads(line), "field", {})
    for line in (TEXTS / "field.jsonl").read_bytes().splitlines()
]

FAMILY = Family(
    "field",
    "Model-written cases, each with a fault seen in a bug report, a real log or our testing.",
    "field",
    lambda rngs, sources: _CASES,
    len(_CASES),
)
