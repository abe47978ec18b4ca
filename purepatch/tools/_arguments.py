"""Reads the arguments of a tool call, from a mapping or from an SDK's object."""

from __future__ import annotations

import reprlib
from collections.abc import Collection, Mapping
from typing import TypeVar

from .._errors import PatchError

T = TypeVar("T")

_KINDS = {str: "a string", int: "a whole number", bool: "true or false", list: "a list"}
# Agents add these to a tool's schema for the model to explain itself in.
_REMARKS = (
    *("comment", "description", "explanation", "instruction", "instructions", "intent", "reason"),
    *("reasoning", "security_risk", "summary", "thought", "title"),
)
REPLACE_ALL = ("replace_all", "replaceAll")


def field_of(given: object, name: str) -> object:
    if isinstance(given, (dict, Mapping)):  # a dict is far quicker to tell
        return given.get(name)
    return getattr(given, name, None)


class Arguments:
    """A null counts as left out: an SDK's objects and strict schemas both spell it that way."""

    def __init__(self, given: object, what: str = "the input") -> None:
        if given is None or isinstance(given, (str, bytes, int, float, list, tuple)):
            raise PatchError(f"{what} must be an object, not {reprlib.repr(given)}")
        self._given = given

    def get(self, name: str) -> object:
        return field_of(self._given, name)

    def optional(self, name: str, kind: type[T]) -> T | None:
        value = self.get(name)
        if value is None:
            return None
        if isinstance(value, str) and not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:  # JSON allows these, and they would be written as raw bytes
                raise PatchError(f"{name} has half of a surrogate pair in it") from None
        if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
            raise PatchError(f"{name} must be {_KINDS[kind]}, not {reprlib.repr(value)}")
        return value

    def required(self, name: str, kind: type[T]) -> T:
        value = self.optional(name, kind)
        if value is None:
            raise PatchError(f"{name} is missing; it must be {_KINDS[kind]}")
        return value

    def choice(self, name: str, choices: Collection[str]) -> str:
        value = self.get(name)
        if not isinstance(value, str) or value not in choices:
            found = "it is missing" if value is None else f"not {reprlib.repr(value)}"
            raise PatchError(f"{name} must be one of {', '.join(choices)}; {found}")
        return value

    def replace_all(self) -> bool:
        return any(self.get(name) and self.optional(name, bool) for name in REPLACE_ALL)

    def refuse_others(self, *known: str) -> None:
        """An argument that is passed over would change the result, unless it is empty or a remark.

        Models that must fill in every argument send an empty one for those they do not mean.
        """
        for name, value in self._given.items() if isinstance(self._given, Mapping) else ():
            if value and name not in known and name not in _REMARKS:
                names = ", ".join(each for each in known if each != REPLACE_ALL[1])
                raise PatchError(f"{reprlib.repr(name)} is not an argument here; they are {names}")
