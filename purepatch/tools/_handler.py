"""What the handlers share: settings, the way from a call to an answer, and their schemas."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from typing import Any

from .. import PatchError
from .._conversation import Check, Conversation, Request, Root
from .._display import NO_LIMIT, cut
from .._text import clipped
from ._result import ToolResult

_MIN_CHARACTERS, MAX_CHARACTERS = 500, 16_000
PATCH_FORMATS = (
    "unified diff, SEARCH/REPLACE blocks each under its file's path, or a "
    "'*** Begin Patch' envelope"
)


class Handler:
    """Serves one conversation, a call at a time. It can be pickled and copied."""

    _can_undo = False

    def __init__(
        self,
        root: Root,
        *,
        check: Check | None = None,
        overwrite: bool = False,
        encoding: str = "utf-8",
        seen_as: str | None = None,
        refuse: Iterable[str] = (),
        max_characters: int | None = MAX_CHARACTERS,
    ) -> None:
        is_enough = isinstance(max_characters, int) and max_characters >= _MIN_CHARACTERS
        if not (is_enough or max_characters is None):
            raise PatchError(f"max_characters must be {_MIN_CHARACTERS} or more, or None")
        self._limit = max_characters or NO_LIMIT
        self._conversation = Conversation(
            root,
            self._can_undo,
            check=check,
            overwrite=overwrite,
            encoding=encoding,
            seen_as=seen_as,
            refuse=refuse,
        )

    def _answer(self, serve: Callable[..., str], *arguments: object) -> ToolResult:
        """`serve` gets a request and the `arguments`. This never raises for a bad call."""
        request, code = Request(self._conversation), None
        try:
            with self._conversation.lock:
                text = serve(request, *arguments)
        except PatchError as error:
            text, code = about(request.name, str(error)), error.code
        if report := request.report:
            code = code or next((file.error.code for file in report.files if file.error), None)
        else:  # a report has these warnings itself
            text = "".join([f"warning: {each}\n" for each in request.recovery_warnings]) + text
        return ToolResult(cut(text, self._limit), code is not None, code=code, report=report)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_conversation": copy(self._conversation)}


def about(name: str | None, reason: str) -> str:
    return reason if name is None else f"{clipped(name) or '(no file name)'}: {reason}"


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
