"""A check that keeps an edit from breaking the syntax of a Python or JSON file."""

from __future__ import annotations

import json
import warnings
from threading import Lock

from .._text import BOM, clipped

_warnings_guard = Lock()  # the filters belong to the whole process


def check_syntax(path: str, old: str | None, new: str | None) -> str | None:
    """Objects if a Python or JSON file parsed before the edit, and would not after it."""
    is_json = path.lower().endswith(".json")
    if old is None or new is None or not (is_json or path.lower().endswith((".py", ".pyi"))):
        return None
    fault = _fault(new, is_json)
    if fault is None or _fault(old, is_json):
        return None
    return f"it would no longer be valid {'JSON' if is_json else 'Python'}: {fault}"


def _fault(text: str, is_json: bool) -> str | None:
    source = text.removeprefix(BOM).encode(errors="replace").decode()
    try:
        if is_json:  # int() has a limit on digits, which JSON has not
            json.loads(source, parse_int=str, parse_constant=_refuse_constant)
        else:
            # Compiling also finds what wrong indentation leaves: a `return` outside its function.
            with _warnings_guard, warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compile(source, "<edit>", "exec", dont_inherit=True)
    except (SyntaxError, json.JSONDecodeError) as error:
        if not error.lineno:
            return error.msg
        lines = text.split("\n")[error.lineno - 1 : error.lineno]
        shown = "".join(f"\n{error.lineno:>6} | {clipped(line)}" for line in lines if line.strip())
        return f"{error.msg}, at line {error.lineno} of the edited file{shown}"
    except ValueError as error:
        return str(error)
    except (RecursionError, MemoryError):
        return "it is nested too deeply"
    return None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")
