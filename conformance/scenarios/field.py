"""Model-written cases, kept one to a line in texts/. Every one must be right.

A line is a corpus's case, with two more keys: `kind` names the fault that it is a sample of, and
`options` may be {"overwrite": true}.
"""

from __future__ import annotations

import json
from typing import Any

from .. import case_json
from ..case import Case
from .family import Family
from .sources import TEXTS


def _case(record: dict[str, Any], family: str) -> Case:
    """In a corpus, the format says how a patcher is called, and only whole-file may overwrite."""
    if kind := record.pop("kind", None):
        record["about"] = f"{record.get('about', '')} ({kind})"
    if options := record.pop("options", None):
        if options != {"overwrite": True}:
            raise ValueError(f"{record['id']}: a corpus cannot hold the options {options}")
        record["format"] = "whole-file"
    elif record["format"] == "whole-file":
        record["format"] = "reply"
    if record["format"] == "str-replace" and "patch" in record:
        record["format"] = "json-edit" if record["patch"].startswith(("{", "[")) else "reply"
    return case_json.decode(record, family, {})


def _family(name: str, about: str) -> Family:
    lines = (TEXTS / f"{name}.jsonl").read_bytes().splitlines()
    cases = [_case(json.loads(line), name) for line in lines if line.strip()]
    return Family(name, about, "field", lambda rngs, sources: cases, len(cases))


FAMILIES = (
    _family("field", "Faults seen in a bug report, a real log or our own testing."),
    _family("placement", "Samples for the rules that place an edit."),
    _family("reading", "Samples for the rules that read a reply."),
)
