"""The published JSON Schemas, and validation against them with messages for people.

A schema's `x-error` words its own failure.
"""

from __future__ import annotations

import json
from functools import cache, reduce
from importlib.resources import files
from operator import getitem
from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationError

_TYPES = {"object": "dict", "array": "list", "string": "str", "integer": "int", "boolean": "bool"}


def check(value: object, name: str, part: str = "") -> None:
    """Raise a ValueError that says what is wrong. `part` is one of the schema's `$defs`."""
    schema, validator = _prepared(name, part)
    try:
        error = next(validator.iter_errors(value), None)
    except UnicodeEncodeError:  # a file's name that is not UTF-8, which the library cannot hold
        plain = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        error = next(validator.iter_errors(json.loads(plain)), None)
    if error:
        raise ValueError(_worded(error, schema))


def load(name: str) -> dict[str, Any]:
    return dict(json.loads((files(__name__) / f"{name}.schema.json").read_bytes()))


@cache
def _prepared(name: str, part: str) -> tuple[dict[str, Any], Draft202012Validator]:
    schema = load(name)["$defs"][part] if part else load(name)
    return schema, Draft202012Validator(schema)


def _worded(error: ValidationError, root: Any) -> str:
    *way, keyword = error.schema_path
    schema, detail = reduce(getitem, way, root), error.kind.value
    given = detail.instance if error.kind.name == "propertyNames" else error.instance
    steps = [repr(s) if isinstance(s, str) else f"item {s + 1}" for s in error.instance_path]
    where, value = " in ".join(reversed(steps)) or "it", f"{given!r:.200}"
    inside = f" in {where}" if steps else ""
    if "x-error" in schema:
        return str(schema["x-error"]).format(where=where, value=value)
    match keyword:
        case "type":
            names = " or ".join(_TYPES.get(kind, kind) for kind in detail)
            return f"{where} must be of type {names}, not {json.dumps(given):.40}"
        case "required":
            return f"{detail!r} is missing{inside}"
        case "additionalProperties":
            return f"unknown field {min(detail)!r}{inside}"
        case "enum":
            return f"{where} must be one of {', '.join(map(str, detail))}, not {value}"
        case "minimum":
            return f"{where} must not be negative"
        case "minItems":
            return f"{where} must not be empty"
    return f"{where}: {error.message:.200}"
