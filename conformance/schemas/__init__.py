"""The published JSON Schemas, and validation against them with messages for people.

A schema's `x-error` words its own failure.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

_TYPES = {"object": "dict", "array": "list", "string": "str", "integer": "int", "boolean": "bool"}
_DEEPEST = 6  # no schema here looks further into a value


def check(value: object, name: str, part: str = "") -> None:
    """Raise a ValueError that says what is wrong. `part` is one of the schema's `$defs`."""
    _checker(name, part).check(value)


def load(name: str) -> dict[str, Any]:
    return dict(json.loads((files(__name__) / f"{name}.schema.json").read_bytes()))


class _Checker:
    """Validates each shape once: jsonschema takes far longer over a case than reading it does."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self._validator = Draft202012Validator(schema)
        self._passed: set[Hashable] = set()
        self._patterns = [
            re.compile(part["pattern"]) for part in _parts(schema) if "pattern" in part
        ]
        self._declared: set[str] = set()
        self._tells: dict[str, Callable[[Any], Hashable]] = {}  # where more than a type matters
        for part in _parts(schema):
            for name, field in part.get("properties", {}).items():
                self._declared.add(name)
                field = schema["$defs"][field["$ref"].split("/")[-1]] if "$ref" in field else field
                if {"enum", "const"} & {*field, *field.get("items", ())}:
                    self._tells[name] = repr
                elif {"pattern", "not"} & {*field}:
                    self._tells[name] = self._matches

    def check(self, value: object) -> None:
        shape = self._shape(value, _DEEPEST)
        if shape not in self._passed:
            if error := next(self._validator.iter_errors(value), None):
                raise ValueError(_worded(error))
            self._passed.add(shape)

    def _shape(self, value: object, depth: int) -> Hashable:
        """The same for two values only if the schema cannot tell them apart."""
        if isinstance(value, dict) and depth:
            return frozenset(
                (
                    key if key in self._declared else self._matches(key),
                    self._tells[key](item) if key in self._tells else None,
                    str if type(item) is str else self._shape(item, depth - 1),
                )
                for key, item in value.items()
            )
        if isinstance(value, list) and depth:
            items = tuple(self._shape(item, depth - 1) for item in value)
            return items[:1] if len(set(items)) == 1 else items  # of a like kind, one is as many
        if isinstance(value, int | float):
            return f"{type(value).__name__} {value < 0} {value % 1 == 0}"
        return type(value).__name__

    def _matches(self, value: object) -> Hashable:
        return isinstance(value, str) and tuple(not p.search(value) for p in self._patterns)


@cache
def _checker(name: str, part: str) -> _Checker:
    schema = load(name)
    return _Checker(schema["$defs"][part] if part else schema)


def _parts(schema: object) -> Iterator[dict[str, Any]]:
    if isinstance(schema, dict):
        yield schema
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else ():
        yield from _parts(inner)


def _worded(error: ValidationError) -> str:
    steps = [repr(s) if isinstance(s, str) else f"item {s + 1}" for s in error.absolute_path]
    where, value = " in ".join(reversed(steps)) or "it", f"{error.instance!r:.200}"
    inside = f" in {where}" if steps else ""
    schema: Any = error.schema
    wanted: Any = error.validator_value
    given: Any = error.instance
    if "x-error" in schema:
        return str(schema["x-error"]).format(where=where, value=value)
    if error.validator == "type":
        kinds = [wanted] if isinstance(wanted, str) else wanted
        names = " or ".join(_TYPES.get(kind, kind) for kind in kinds)
        return f"{where} must be of type {names}, not {json.dumps(given):.40}"
    match error.validator:
        case "required":
            return f"{next(name for name in wanted if name not in given)!r} is missing{inside}"
        case "additionalProperties":
            return f"unknown field {min(set(given) - set(schema['properties']))!r}{inside}"
        case "enum":
            return f"{where} must be one of {', '.join(map(str, wanted))}, not {value}"
        case "minimum":
            return f"{where} must not be negative"
        case "minItems":
            return f"{where} must not be empty"
    return f"{where}: {error.message:.200}"
