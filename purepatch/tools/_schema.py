"""Describes a tool's input to a model, and takes that input from whatever an SDK made of it."""

from __future__ import annotations

import reprlib
from collections.abc import Collection, Mapping
from typing import Any

from .. import PatchError

PATCH_FORMATS = (
    "unified diff, SEARCH/REPLACE blocks each under its file's path, or a "
    "'*** Begin Patch' envelope"
)


def fields_of(given: object, what: str, *names: str) -> Mapping[str, Any]:
    """A mapping as it is, or an SDK's object as one: its `names` if any are given, or all of it."""
    if isinstance(given, (dict, Mapping)):  # a dict is far quicker to tell
        return given
    if hasattr(given, "model_dump"):
        return dict(given.model_dump())
    if given is None or isinstance(given, (str, bytes, int, float, list, tuple)):
        raise PatchError(f"{what} must be an object, not {reprlib.repr(given)}")
    return {name: getattr(given, name, None) for name in names} or getattr(given, "__dict__", {})


def one_of(choices: Collection[str], name: str, value: object) -> str:
    if not isinstance(value, str) or value not in choices:
        found = f"not {reprlib.repr(value)}" if value else "it is missing"
        raise PatchError(f"{name} must be one of {', '.join(choices)}; {found}")
    return value


def typed(kind: str, description: str, **more: object) -> dict[str, Any]:
    return {"type": kind, "description": description, **more}


def record(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}
