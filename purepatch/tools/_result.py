"""The answer to a tool call."""

from __future__ import annotations

from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING

from .. import ApplyReport


@dataclass(frozen=True)
class ToolResult:
    """`text` is for the model.

    `diff` is for a user interface: the whole change as a git diff, or empty if there is none.
    `code` says why a call was refused. `report` is the engine's, if the call got as far as that.
    """

    text: str
    is_error: bool = False
    diff: str = field(default="", kw_only=True, compare=False)
    code: str | None = field(default=None, kw_only=True, compare=False)
    if TYPE_CHECKING:
        report: ApplyReport | None = field(default=None, kw_only=True)
    else:  # as a field it would be in `asdict`, which could then not be stored as JSON
        report: InitVar[ApplyReport | None] = field(default=None, kw_only=True)

        def __post_init__(self, report):
            vars(self)["report"] = report


class _Diff:
    """Most callers never ask for the diff, so the report is left to work it out when they do."""

    def __get__(self, result: ToolResult | None, owner: object) -> str:
        fields = vars(result) if result else {}
        report = None if fields.get("is_error") else fields.get("report")
        return fields.get("diff") or (report.diff if report else "")

    def __set__(self, result: ToolResult, diff: str) -> None:
        vars(result)["diff"] = diff


ToolResult.diff = _Diff()  # type: ignore[assignment]
