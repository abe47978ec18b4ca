"""What `apply_files` did, for a program, a person or a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import islice

from ._errors import AmbiguousMatchError, HunkApplyError, PatchError
from ._hunk import Place
from ._text import clipped, printable
from ._vocabulary import repairs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._hunk import Outcome
    from ._tree.node import Entry

_FACTS = ("closest_line", "closest_similarity", "closest_text", "already_applied", "locations")
# A message has to fit in a prompt: past these, a failure gets one line, and then only its number.
_IN_FULL, _IN_A_LINE = 4, 30
_NOTED_HUNKS = 5
_RESEND_WIDTH = 2000
_SHOWN_WARNINGS = 10
_SHOWN_FILES = 50  # of each kind: those that failed, and the others
_PARSED_SIZE = 1 << 20
_IN_WORDS = {"partial": "partly patched", "left-out": "left out"}


class HunkResult:
    """Where one hunk went. `line` counts from 1, and is None if it failed or changes nothing."""

    left_out: str | None = None  # why

    def __init__(self, outcome: Outcome, read_repairs: tuple[str, ...] = ()) -> None:
        self._read_repairs = read_repairs
        self._place = place = outcome if isinstance(outcome, Place) else None
        self.error = outcome if isinstance(outcome, HunkApplyError) else None
        self.line = place.line + 1 if place else None
        self.offset = place.offset if place else 0
        self.fuzz = place.fuzz if place else 0
        self.strategy = place.strategy if place else None
        self.count = place.count if place else 0  # of the matches that it replaced

    @property
    def repairs(self) -> list[str]:
        """All that was forgiven, in reading the hunk or in placing it."""
        return repairs_of(self._read_repairs, self._place)

    @cached_property
    def other_lines(self) -> list[int]:
        """Where else the hunk matched, if it was not at the line that it stated."""
        if self._place is None or self._place.rivals is None:
            return []
        return [line + 1 for line in self._place.rivals() if line != self._place.line]

    def __getstate__(self) -> dict[str, Any]:
        place = None
        if self._place is not None:
            place = Place(0, 0, "", self._place.line, self.offset)
            place.strategy, place.repairs = self._place.strategy, self._place.repairs
        return vars(self) | {"other_lines": self.other_lines, "_place": place}

    def _is_notable(self) -> bool:
        return self.count > 1 or bool(repairs_of((), self._place))

    def _note(self) -> str:
        notes = [f"offset {self.offset:+}"] if self.offset else []
        if self.strategy not in ("exact", None):
            notes.append(f"fuzz {self.fuzz}" if self.fuzz else f"matched by {self.strategy}")
        if self.count > 1:
            notes.append(f"replaced {occurrences(self.count)}")
        if "merged" in self.repairs:
            notes.append("merged with changes since the base")
        if self.other_lines:
            notes.append("also matches at line " + ", ".join(map(str, self.other_lines[:5])))
        return ", ".join(notes)

    def _to_dict(self) -> dict[str, Any]:
        names = ("line", "offset", "fuzz", "strategy", "repairs", "count", "other_lines")
        facts = {name: getattr(self, name) for name in names}
        return facts | {"error": error_facts(self.error)} | _why_left_out(self.left_out)


class FileResult:
    """What happened to one file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.old_path: str | None = None  # of a file that was renamed or copied
        self.action = ""
        self.error: PatchError | None = None  # the first; each hunk has its own
        self.hunks: list[HunkResult] = []
        self.entries: tuple[Entry | None, Entry | None] = (None, None)
        self.warnings: list[str] = []  # of the file as a whole; each hunk's place has its own
        self.left_out: str | None = None  # why, if the whole file or more than its hunks were
        self.repairs: list[str] = []  # of the file as a whole; each hunk has its own
        self.has_misses = False  # hunks that failed, which need not stop the others
        self._omissions: list[tuple[str, str]] = []  # each change other than a hunk, and why

    @property
    def ok(self) -> bool:
        return self.action not in ("failed", "skipped", "partial")

    @property
    def is_written(self) -> bool:
        return self.action not in ("failed", "skipped", "left-out")

    @property
    def has_omissions(self) -> bool:
        return bool(self._omissions)

    @property
    def changed(self) -> bool:
        if "changed" in vars(self):  # it was pickled, without the file's content
            return bool(vars(self)["changed"])
        old, new = (entry and (entry.content, entry.mode) for entry in self.entries)
        return self.is_written and (old != new or self.old_path is not None)

    def record(self, action: str, old: Entry | None, new: Entry | None) -> None:
        self.entries = (self.entries[0] if self.action else old, new)
        if self.action == "deleted" and action == "created":
            self.action = "patched"
        elif self.ok and (not self.action or action == "deleted"):
            self.action = action

    def fail(self, error: PatchError) -> None:
        self.action, self.error = "failed", self.error or error

    def skip(self) -> None:
        if self.ok and self.action:
            self.action = "skipped"

    def leave_out(self, why: str, hunks: int, other_change: str = "") -> None:
        for _ in range(hunks):
            self.hunks.append(hunk := HunkResult(None))
            hunk.left_out = why
        if other_change:
            self._omissions.append((other_change, why))
            self.left_out = self.left_out or why

    def conclude(self) -> None:
        """Settles the action of a file that only part of the patch was made on."""
        if self.has_misses and self.error is None:
            self.error = next(hunk.error for hunk in self.hunks if hunk.error)
            self.action = "partial" if self.action and self.changed else "failed"
        elif not self.action:
            self.action = "left-out"
            self.left_out = self.left_out or next(filter(None, (h.left_out for h in self.hunks)))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"changed": self.changed, "entries": (None, None)}

    def __repr__(self) -> str:
        return f"FileResult({self.path!r}, {self.action!r})"

    def _warnings(self, parses: bool) -> list[str]:
        name, own = _shown(self.path), self.warnings + (self._breakage() if parses else [])
        return [f"{name}: {warning}" for warning in own] + [
            f"{name}, hunk {number}: {hunk._place.warning}"
            for number, hunk in enumerate(self.hunks, 1)
            if hunk._place and hunk._place.warning
        ]

    def _breakage(self) -> list[str]:
        """Parsing takes time, so this waits until somebody asks for the warnings."""
        old, new = self.entries
        if not (old and new) or len(new.content) > _PARSED_SIZE or new.is_link:
            return []
        from ._look.syntax import breakage

        fault = breakage(self.path, old.text(), new.text())
        return [fault] if fault else []

    def _errors(self) -> list[PatchError]:
        errors: list[PatchError] = [hunk.error for hunk in self.hunks if hunk.error]
        return errors if self.error is None or self.error in errors else [self.error, *errors]

    def _describe(self, errors_before: int = 0) -> str:
        action = _IN_WORDS.get(self.action, self.action)
        line = f"{action} {_shown(self.path) or '(no file name)'}"
        line += f" from {_shown(self.old_path)}" if self.old_path else ""
        omitted = self._omitted()
        if self.action == "left-out" and len(omitted) == 1:
            return printable(f"{line}: {self.left_out}")
        if self.action == "skipped":
            line += ": it fits, but another file failed"
        elif self.is_written and (notes := self._notes()):
            line += f" ({notes})"
        lines = [line, *(f"  left out {what}: {why}" for why, what in omitted.items())]
        if self.error:
            self._explain(lines, errors_before)
        return printable("\n".join(lines))

    def _notes(self) -> str:
        notes = (
            f"hunk {number} at line {hunk.line}: {note}"
            for number, hunk in enumerate(self.hunks, 1)
            if hunk._is_notable() and (note := hunk._note())
        )
        shown = list(islice(notes, _NOTED_HUNKS + 1))
        return "; ".join(shown[:_NOTED_HUNKS] + ["..."] * (len(shown) > _NOTED_HUNKS))

    def _omitted(self) -> dict[str, str]:
        """What was left out, for each reason."""
        numbers: dict[str, list[int]] = {}
        for number, hunk in enumerate(self.hunks, 1):
            if hunk.left_out:
                numbers.setdefault(hunk.left_out, []).append(number)
        parts = {why: [_hunks(each)] for why, each in numbers.items()}
        for change, why in dict.fromkeys(self._omissions):
            parts.setdefault(why, []).append(f"the {change}")
        return {why: " and ".join(each) for why, each in parts.items()}

    def _to_resend(self) -> str:
        failed = [number for number, hunk in enumerate(self.hunks, 1) if hunk.error]
        return f"{_hunks(failed) if self.action == 'partial' else 'all'} of {_shown(self.path)}"

    def _explain(self, lines: list[str], errors_before: int) -> None:
        unexplained = []
        for count, error in enumerate(self._errors(), errors_before):
            reason = error.reason if count < _IN_FULL else error.reason.partition("\n")[0]
            if not isinstance(error, HunkApplyError):
                lines[0] += f": {reason}"
            elif count < _IN_A_LINE:
                lines.append(f"  hunk {error.hunk}: " + reason.replace("\n", "\n  "))
            else:
                unexplained.append(error.hunk or 0)
        if unexplained:
            lines.append(f"  hunks {_ranges(unexplained)} failed too")

    def _to_dict(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "ok": self.ok,
            "detail": self._describe(),
            "changed": self.changed,
            "action": self.action,
            "old_path": self.old_path,
            "error": error_facts(self.error),
            "hunks": [hunk._to_dict() for hunk in self.hunks],
            **_why_left_out(self.left_out),
        }


class ApplyReport:
    """The result of `apply_files`. `str()` of it is fit to send back to a model."""

    has_recovered = False  # files that an interrupted writer had left half changed

    def __init__(self, format: str, files: list[FileResult], diff: Callable[[], str]) -> None:
        self.format = format
        self.files = files
        self._diff = diff

    @property
    def ok(self) -> bool:
        return all(file.ok for file in self.files)

    @property
    def repairs(self) -> list[str]:
        """All that was forgiven, in reading or in placing. Each word stands once."""
        words: dict[str, None] = {}
        for file in self.files:
            words |= dict.fromkeys(file.repairs)
            for hunk in file.hunks:
                words |= dict.fromkeys(hunk.repairs)
        return list(words)

    @property
    def replacements(self) -> int:
        """How many places were changed: one for each hunk, or each match of a `replace_all`."""
        return sum(hunk.count for file in self.files if file.is_written for hunk in file.hunks)

    @cached_property
    def warnings(self) -> list[str]:
        """What is worth a look, though it did not stop the edit."""
        return self.file_warnings()

    def file_warnings(self, parses: bool = True) -> list[str]:
        return [
            printable(each)
            for file in self.files
            if file.is_written
            for each in file._warnings(parses)
        ]

    @cached_property
    def diff(self) -> str:
        """A git diff of what changed or, in a dry run, would. In reverse it undoes the edit."""
        return self._diff()

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "format": self.format,
            "applied": self._applied(),
            "failed": sum(file.action in ("failed", "partial") for file in self.files),
            "repairs": self.repairs,
            "replacements": self.replacements,
            "warnings": self.warnings,
            "results": [file._to_dict() for file in self.files],
        }

    def __str__(self) -> str:
        lines, errors = [], 0
        counts = {True: 0, False: 0}
        for file in self.files:
            counts[failed := file.error is not None] += 1
            if counts[failed] <= _SHOWN_FILES:
                lines.append(file._describe(errors))
                errors += len(file._errors())
        for failed, count in counts.items():
            if count > _SHOWN_FILES:
                lines.append(f"and {count - _SHOWN_FILES:,} more files{' failed' * failed}")
        lines += warning_lines(self.warnings)
        actions = [file.action for file in self.files]
        if "partial" in actions:
            wanted = "; ".join([file._to_resend() for file in self.files if not file.ok])
            lines.append(f"Send again only {clipped(printable(wanted), _RESEND_WIDTH)}.")
        elif not (self._applied() or self.has_recovered):
            if all(getattr(file.error, "is_restored", True) for file in self.files):
                lines.append("No file was changed.")
        total = f"applied {self._applied()}/{len(self.files)}"
        for action, words in _IN_WORDS.items():
            total += f", {actions.count(action)} {words}" * (action in actions)
        return "\n".join([*lines, total])

    def __getstate__(self) -> dict[str, Any]:
        """What waits to be worked out is worked out now, as it cannot be pickled."""
        return vars(self) | {"warnings": self.warnings, "diff": self.diff, "_diff": str}

    def _applied(self) -> int:
        return sum(file.ok and file.is_written for file in self.files)

    def __repr__(self) -> str:
        return f"ApplyReport(ok={self.ok}, files={self.files!r})"


def occurrences(count: int) -> str:
    return f"{count:,} occurrence{'s' * (count != 1)}"


def warning_lines(warnings: list[str]) -> list[str]:
    lines = [f"warning: {printable(warning)}" for warning in warnings[:_SHOWN_WARNINGS]]
    more = len(warnings) - len(lines)
    return [*lines, f"and {more} more warnings"] if more else lines


def error_facts(error: PatchError | None) -> dict[str, Any] | None:
    if error is None:
        return None
    names = [name for name in ("line", "hunk", *_FACTS) if hasattr(error, name)]
    facts = {name: getattr(error, name) for name in names}
    if isinstance(error, AmbiguousMatchError):
        facts["candidates"] = list(error.quoted)
    public = next(kind for kind in type(error).__mro__ if kind.__module__ == PatchError.__module__)
    return {"type": public.__name__, "code": error.code, "message": str(error), **facts}


def _why_left_out(why: str | None) -> dict[str, str]:
    return {"left_out": why} if why else {}


def _shown(name: str) -> str:
    return (name if len(name) < 300 else name[:300] + "...").replace("\n", "\\n")


def _hunks(numbers: list[int]) -> str:
    return f"hunk{'s' * (len(numbers) > 1)} {_ranges(numbers)}"


def _ranges(numbers: list[int]) -> str:
    spans = [[numbers[0], numbers[0]]]
    for number in numbers[1:]:
        if number == spans[-1][1] + 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
