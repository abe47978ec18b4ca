"""What `apply_files` did, for a program, a person or a model. Each part is built when read."""

from __future__ import annotations

from functools import cached_property, partial
from itertools import groupby, islice

from ._errors import AmbiguousMatchError, HunkApplyError, PatchError
from ._hunk import Hunk, Outcome, Place
from ._look.syntax import breakage
from ._model import FilePatch
from ._text import clipped, printable
from ._tree.node import Entry, Node
from ._vocabulary import repairs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOT_SELECTED, ALREADY_APPLIED = "not selected", "already applied"  # why a change is left out

_FACTS = ("closest_line", "closest_similarity", "closest_text", "already_applied", "locations")
# A message has to fit in a prompt: past these, a failure gets one line, and then only its number.
_IN_FULL, _IN_A_LINE = 4, 30
_NOTED_HUNKS, _SHOWN_WARNINGS, _RESEND_WIDTH = 5, 10, 2000
_SHOWN_FILES = 50  # of each kind: those that failed, and the others
_PARSED_SIZE = 1 << 20
_IN_WORDS = {"partial": "partly patched", "left-out": "left out"}


class HunkResult:
    """Where one hunk went. `line` counts from 1, and is None if it failed or changes nothing."""

    def __init__(self, hunk: Hunk, outcome: Outcome | str) -> None:
        place = outcome if isinstance(outcome, Place) else None
        self.error = outcome if isinstance(outcome, HunkApplyError) else None
        self.left_out = outcome if isinstance(outcome, str) else None  # why
        self.line = place.line + 1 if place else None
        self.offset = place.offset if place else 0
        self.fuzz = place.fuzz if place else 0
        self.strategy = place.strategy if place else None
        self.count = place.count if place else 0  # of the matches that it replaced
        # All that was forgiven, in reading the hunk or in placing it.
        self.repairs = [] if self.left_out else repairs_of(hunk.repairs, place)
        is_moved = place and (place.offset or place.repairs or place.strategy != "exact")
        self._is_notable = self.count > 1 or bool(is_moved)
        self._rivals = partial(place.rivals, hunk.old) if place and place.rivals else None

    @cached_property
    def other_lines(self) -> list[int]:
        """Where else the hunk matched, if it was not at the line that it stated."""
        return [at + 1 for at in self._rivals() if at + 1 != self.line] if self._rivals else []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"other_lines": self.other_lines, "_rivals": None}

    def _note(self) -> str:
        notes = [f"offset {self.offset:+}"] if self.offset else []
        if self.strategy not in ("exact", None):
            notes.append(f"fuzz {self.fuzz}" if self.fuzz else f"matched by {self.strategy}")
        if self.count > 1:
            notes.append(f"replaced {self.count:,} occurrences")
        if "merged" in self.repairs:
            notes.append("merged with changes since the base")
        if self.other_lines:
            notes.append("also matches at line " + ", ".join(map(str, self.other_lines[:5])))
        return ", ".join(notes)

    def _to_dict(self) -> dict[str, Any]:
        names = ("line", "offset", "fuzz", "strategy", "repairs", "count", "other_lines")
        return {name: getattr(self, name) for name in names} | _error_and_left_out(self)


class FileResult:
    """What happened to one file. The plan fills it in, and concludes it before it is read."""

    action = ""
    old_path: str | None = None  # of a file that was renamed or copied
    error: PatchError | None = None  # the first; each hunk has its own
    first_miss: HunkApplyError | None = None  # a hunk that failed need not stop the others
    left_out: str | None = None  # why, if the whole file or more than its hunks were
    omissions: tuple[tuple[str, str], ...] = ()  # each change other than a hunk, and why
    entries: tuple[Entry | None, Entry | None] = (None, None)  # before and after

    def __init__(self, path: str, touched: set[str]) -> None:
        self.path = path
        self.touched = touched  # its path, and the other of a move
        self.repairs: list[str] = []  # of the file as a whole; each hunk has its own
        self.outcomes: list[tuple[Hunk, Outcome | str]] = []  # a str says why it was left out

    def add(self, hunk: Hunk, outcome: Outcome | str) -> HunkApplyError | None:
        """Returns the outcome if it is an error."""
        self.outcomes.append((hunk, outcome))
        if not isinstance(outcome, HunkApplyError):
            return None
        outcome.path, outcome.hunk = self.path, len(self.outcomes)
        self.first_miss = self.first_miss or outcome
        return outcome

    def record(self, action: str, old: Entry | None, new: Entry | None) -> None:
        """A later change to the file adds to the first: deleted and then created is patched."""
        self.entries = (self.entries[0] if self.action else old, new)
        if self.action == "deleted" and action == "created":
            self.action = "patched"
        elif not self.action or (action == "deleted" and self.ok):
            self.action = action

    def fail(self, error: PatchError) -> None:
        self.action, self.error = "failed", self.error or error

    def skip(self) -> None:
        if self.ok and self.action:
            self.action = "skipped"

    def leave_out(self, file: FilePatch, why: str) -> None:
        self.outcomes += [(hunk, why) for hunk in file.hunks]
        others = {
            "rename" if file.move == "rename" else "copy": file.move,
            "creation": file.creates,
            "deletion": file.deletes,
            "binary change": file.git.binary,
            "change of mode": file.git.new_mode != file.git.old_mode,
            "change": not file.hunks,
        }
        if change := next((name for name, applies in others.items() if applies), None):
            self.omissions += ((change, why),)
            self.left_out = self.left_out or why

    def conclude(self, goes_ahead: bool) -> None:
        """Gives the file its final action, once it is known whether anything is written."""
        if not goes_ahead:
            self.skip()
        if self.first_miss and self.error is None:
            self.error = self.first_miss
            self.action = "partial" if self.action and self.changed else "failed"
        elif not self.action:
            self.action = "left-out"
            self.left_out = self.left_out or next(filter(None, (h.left_out for h in self.hunks)))

    @cached_property
    def hunks(self) -> list[HunkResult]:
        return [HunkResult(*each) for each in self.outcomes]

    @property
    def ok(self) -> bool:
        return self.action not in ("failed", "skipped", "partial")

    @property
    def is_written(self) -> bool:
        return self.action not in ("failed", "skipped", "left-out")

    @cached_property
    def changed(self) -> bool:
        old, new = (entry and (entry.content, entry.mode) for entry in self.entries)
        return self.is_written and (old != new or self.old_path is not None)

    def __getstate__(self) -> dict[str, Any]:
        built = {"changed": self.changed, "hunks": self.hunks}
        return vars(self) | built | {"entries": (None, None), "outcomes": []}

    def __repr__(self) -> str:
        return f"FileResult({self.path!r}, {self.action!r})"

    def _warnings(self, encoding: str, parses: bool) -> list[str]:
        name, (old, new), found = _shown(self.path), self.entries, []
        if parses and old and new and len(new.content) <= _PARSED_SIZE and not new.is_link:
            if fault := breakage(self.path, old.text(encoding), new.text(encoding)):
                found.append(f"{name}: {fault}")
        for number, (_, place) in enumerate(self.outcomes, 1):
            if isinstance(place, Place) and place.warning:
                found.append(f"{name}, hunk {number}: {place.warning}")
        return found

    def _errors(self) -> list[PatchError]:
        errors: list[PatchError] = [hunk.error for hunk in self.hunks if hunk.error]
        return errors if self.error is None or self.error in errors else [self.error, *errors]

    def _describe(self, errors_before: int = 0) -> str:
        line = f"{_IN_WORDS.get(self.action, self.action)} {_shown(self.path) or '(no file name)'}"
        line += f" from {_shown(self.old_path)}" if self.old_path else ""
        details = self._omitted()
        if self.action == "left-out" and len(details) == 1:
            return printable(f"{line}: {self.left_out}")
        if self.action == "skipped":
            line += ": it fits, but another file failed"
        elif self.is_written and (notes := self._notes()):
            line += f" ({notes})"
        unexplained = []
        for count, error in enumerate(self._errors(), errors_before):
            reason = error.reason if count < _IN_FULL else error.reason.partition("\n")[0]
            if not isinstance(error, HunkApplyError):
                line += f": {reason}"
            elif count < _IN_A_LINE:
                details.append(f"hunk {error.hunk}: " + reason.replace("\n", "\n  "))
            else:
                unexplained.append(error.hunk or 0)
        rest = [f"hunks {_ranges(unexplained)} failed too"] if unexplained else []
        return printable("\n  ".join([line, *details, *rest]))

    def _notes(self) -> str:
        notes = (
            f"hunk {number} at line {hunk.line}: {note}"
            for number, hunk in enumerate(self.hunks, 1)
            if hunk._is_notable and (note := hunk._note())
        )
        shown = list(islice(notes, _NOTED_HUNKS + 1))
        return "; ".join(shown if len(shown) <= _NOTED_HUNKS else [*shown[:-1], "..."])

    def _omitted(self) -> list[str]:
        """A line for each reason that something was left out for."""
        numbers: dict[str | None, list[int]] = {}
        for number, hunk in enumerate(self.hunks, 1):
            numbers.setdefault(hunk.left_out, []).append(number)
        parts = {why: [_hunks(each)] for why, each in numbers.items() if why}
        for change, why in dict.fromkeys(self.omissions):
            parts.setdefault(why, []).append(f"the {change}")
        return [f"left out {' and '.join(each)}: {why}" for why, each in parts.items()]

    def _to_resend(self) -> str:
        failed = [number for number, hunk in enumerate(self.hunks, 1) if hunk.error]
        return f"{_hunks(failed) if self.action == 'partial' else 'all'} of {_shown(self.path)}"

    def _to_dict(self) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("path", "ok", "changed", "action")}
        facts |= {"old_path": self.old_path, "detail": self._describe()}
        facts |= _error_and_left_out(self)
        return facts | {"hunks": [hunk._to_dict() for hunk in self.hunks]}


class ApplyReport:
    """The result of `apply_files`. `str()` of it is fit to send back to a model."""

    has_recovered = False  # files that an interrupted writer had left half changed

    def __init__(
        self, format: str, files: list[FileResult], changes: dict[str, Node], encoding: str
    ) -> None:
        self.format = format
        self.files = files
        self._changes = changes
        self._encoding = encoding

    @property
    def ok(self) -> bool:
        return all(file.ok for file in self.files)

    @property
    def repairs(self) -> list[str]:
        """All that was forgiven, in reading or in placing. Each word stands once."""
        words: list[str] = []
        for file in self.files:
            words += file.repairs + [word for hunk in file.hunks for word in hunk.repairs]
        return list(dict.fromkeys(words))

    @property
    def replacements(self) -> int:
        """How many places were changed: one for each hunk, or each match of a `replace_all`."""
        return sum(hunk.count for file in self.files if file.is_written for hunk in file.hunks)

    @cached_property
    def warnings(self) -> list[str]:
        """What is worth a look, though it did not stop the edit."""
        return self.file_warnings()

    def file_warnings(self, parses: bool = True) -> list[str]:
        found = (file._warnings(self._encoding, parses) for file in self.files if file.is_written)
        return [printable(each) for warnings in found for each in warnings]

    @cached_property
    def diff(self) -> str:
        """A git diff of what changed or, in a dry run, would. In reverse it undoes the edit."""
        from ._tree.diff import tree_diff

        return tree_diff(self._changes, self._encoding)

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
        counts = {"files failed": 0, "files": 0}
        for file in self.files:
            kind = "files failed" if file.error else "files"
            counts[kind] += 1
            if counts[kind] <= _SHOWN_FILES:
                lines.append(file._describe(errors))
                errors += len(file._errors())
        for kind, count in counts.items():
            if count > _SHOWN_FILES:
                lines.append(f"and {count - _SHOWN_FILES:,} more {kind}")
        lines += [f"warning: {printable(each)}" for each in self.warnings[:_SHOWN_WARNINGS]]
        if len(self.warnings) > _SHOWN_WARNINGS:
            lines.append(f"and {len(self.warnings) - _SHOWN_WARNINGS} more warnings")
        actions = [file.action for file in self.files]
        if "partial" in actions:
            wanted = "; ".join([file._to_resend() for file in self.files if not file.ok])
            lines.append(f"Send again only {clipped(printable(wanted), _RESEND_WIDTH)}.")
        elif not (self._applied() or self.has_recovered):
            if all(getattr(file.error, "is_restored", True) for file in self.files):
                lines.append("No file was changed.")
        totals = [f"applied {self._applied()}/{len(self.files)}"]
        totals += [f"{actions.count(key)} {_IN_WORDS[key]}" for key in _IN_WORDS if key in actions]
        return "\n".join([*lines, ", ".join(totals)])

    def __getstate__(self) -> dict[str, Any]:
        """The files' contents stay behind, so what needs them is worked out now."""
        return vars(self) | {"warnings": self.warnings, "diff": self.diff, "_changes": {}}

    def _applied(self) -> int:
        return sum(file.ok and file.is_written for file in self.files)

    def __repr__(self) -> str:
        return f"ApplyReport(ok={self.ok}, files={self.files!r})"


def error_facts(error: PatchError) -> dict[str, Any]:
    names = [name for name in ("line", "hunk", *_FACTS) if hasattr(error, name)]
    facts = {name: getattr(error, name) for name in names}
    if isinstance(error, AmbiguousMatchError):
        facts["candidates"] = list(error.quoted)
    public = next(kind for kind in type(error).__mro__ if kind.__module__ == PatchError.__module__)
    return {"type": public.__name__, "code": error.code, "message": str(error), **facts}


def _error_and_left_out(result: FileResult | HunkResult) -> dict[str, Any]:
    left_out = {"left_out": result.left_out} if result.left_out else {}
    return {"error": result.error and error_facts(result.error), **left_out}


def _shown(name: str) -> str:
    return (name if len(name) < 300 else name[:300] + "...").replace("\n", "\\n")


def _hunks(numbers: list[int]) -> str:
    return f"hunk {numbers[0]}" if len(numbers) == 1 else f"hunks {_ranges(numbers)}"


def _ranges(numbers: list[int]) -> str:
    """As in `1-3, 5`. Consecutive numbers are all the same distance from their indexes."""
    runs = groupby(enumerate(numbers), key=lambda each: each[1] - each[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
