"""The answer to a tool call."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field


class _Deferred:
    """A field that may be given a function for its text, which is called when it is first read."""

    def __get__(self, result: object, owner: object) -> str:
        value: str | Callable[[], str] = vars(result).get("diff", "") if result else ""
        if not isinstance(value, str):
            value = vars(result)["diff"] = value()
        return value

    def __set__(self, result: object, value: str | Callable[[], str]) -> None:
        vars(result)["diff"] = value


@dataclass(frozen=True)
class ToolResult:
    """`text` is for the model, and can always be encoded as JSON.

    `diff` is for a user interface: the whole change as a git diff, or empty if there is none.
    """

    text: str
    is_error: bool = False
    diff: str = field(default="", kw_only=True, compare=False)

    def __getstate__(self) -> dict[str, object]:
        return asdict(self)


ToolResult.diff = _Deferred()  # type: ignore[assignment]  # most callers never ask for it
