"""What the handlers share: their settings, and the way from a call to an answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

from .. import PatchError
from .._conversation import Check, Conversation, Request, Root
from .._display import NO_LIMIT, cut
from .._text import clipped
from ._result import ToolResult

_MIN_CHARACTERS, MAX_CHARACTERS = 500, 16_000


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
