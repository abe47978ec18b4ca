"""Serves Anthropic's text editor tool."""

from __future__ import annotations

import re

from .._errors import HunkApplyError, NoMatchError, PatchError
from .._hunk import Hunk, Place
from .._plan import Check, Options, Root, refuse_to_replace
from .._replace import replaced
from .._report import occurrences, warning_lines
from .._splice import Spliced
from .._text import ending_at, printable, with_ending, without_ending
from ._arguments import REPLACE_ALL, Arguments, field_of
from ._display import ESCAPES, excerpt, line_count, listing, numbered, offset_after
from ._history import History
from ._result import ToolResult
from ._workspace import CHANGED_SINCE, MAX_CHARACTERS, Call, Workspace, file_patch, naming

_MIN_CHARACTERS = 500
_SEARCHED_FOR_NUL = 8000  # as git does, to tell a binary file
_LINES_AROUND_A_STALE_INSERT = 10
# Each command passes over those of the others, which GPT models fill with dummies.
_ARGUMENTS = (
    *("command", "path", "view_range", "file_text", "old_str", "new_str"),
    *(*REPLACE_ALL, "insert_line", "insert_text"),
)


class TextEditor:
    """Answers the calls of every version of the tool, on a directory or a mapping of files."""

    def __init__(
        self,
        root: Root,
        *,
        check: Check | None = None,
        overwrite: bool = False,
        encoding: str = "utf-8",
        max_characters: int = MAX_CHARACTERS,
        seen_as: str | None = None,
    ) -> None:
        if max_characters < _MIN_CHARACTERS:
            raise PatchError(f"max_characters must be {_MIN_CHARACTERS} or more")
        options = Options(check=check, overwrite=overwrite, encoding=encoding, seen_as=seen_as)
        self._workspace = Workspace(root, options)
        self._limit = max_characters
        self._history = History()
        # For a file that was edited on a stale view, the only line numbers that the model has seen.
        self._seen_numbers: dict[str, set[int]] = {}

    def run(self, tool_input: object) -> ToolResult:
        """Serves the `input` of a `tool_use` block. A bad call gives a result with `is_error`."""
        return self._workspace.answer(
            lambda call: self._serve(Arguments(tool_input), call),
            self._limit,
            dry_run=field_of(tool_input, "command") == "view",
        )

    def _serve(self, given: Arguments, call: Call) -> str:
        commands = {
            "view": self._view,
            "create": self._create,
            "str_replace": self._str_replace,
            "insert": self._insert,
            "undo_edit": self._undo_edit,
        }
        command = given.choice("command", commands)
        name = given.required("path", str)
        call.spell_like(name)
        with naming(name):
            given.refuse_others(*_ARGUMENTS)
            return commands[command](given, call, call.resolve(name, command == "view"))

    def _view(self, given: Arguments, call: Call, path: str) -> str:
        wanted = given.optional("view_range", list)
        if wanted == [0, 0]:  # a dummy
            wanted = None
        if not path or ((entry := call.entry(path)) and entry.is_directory):
            if wanted and wanted != [1, -1]:
                raise PatchError("it is a directory, and view_range is for files")
            return listing(call, path, self._limit, call.spelled)
        text = call.text(path)
        if "\0" in text[:_SEARCHED_FOR_NUL]:
            raise PatchError("it is a binary file, which cannot be shown as text")
        shown = "The file is empty."
        if total := line_count(text):
            shown = numbered(text, *_lines_in(wanted or [1, -1], total), self._limit)
        self._mark_shown(call, path)
        return shown

    def _create(self, given: Arguments, call: Call, path: str) -> str:
        text = given.required("file_text", str)
        file = file_patch(None, given.required("path", str))
        why = "it exists and has content; change it with str_replace or insert"
        refuse_to_replace(call.entry(path), call.options.overwrite, why)
        call.add([file.but(new_path=path, hunks=[Hunk.block("", text)])])
        self._commit(call, path)
        self._seen_numbers.pop(path, None)
        return self._outcome(call, f"Created {call.spelled(path)}.", text, 0, len(text))

    def _str_replace(self, given: Arguments, call: Call, path: str) -> str:
        old, new = given.required("old_str", str), given.optional("new_str", str)
        if new is None and (given.get("insert_text") or given.get("file_text")):
            raise PatchError("new_str is missing; send the new text as that, or '' to delete")
        text, replace_all = call.text(path), given.replace_all()
        if not old and text:
            raise PatchError("old_str is empty; quote the text to replace, or use insert")
        try:
            spliced = replaced(text, old, new or "", replace_all, False)
        except HunkApplyError as error:
            if isinstance(error, NoMatchError) and "\\" in old and old not in text:
                error.reason += f"\n{ESCAPES}" * (old in printable(text))
            error.reason += f"\nwarning: {CHANGED_SINCE}" * call.is_stale(path)
            raise
        return self._save(call, path, spliced, replace_all)

    def _insert(self, given: Arguments, call: Call, path: str) -> str:
        line = given.required("insert_line", int)
        # The tool's versions before 20250728 call it new_str.
        lines, by_old_name = given.optional("insert_text", str), given.optional("new_str", str)
        if lines and by_old_name and lines != by_old_name:
            raise PatchError("insert_text and new_str differ; send only one of them")
        if not (lines := lines or by_old_name):
            raise PatchError("insert_text is missing or empty; for a blank line, send a line break")
        text = call.text(path)
        if call.is_stale(path) or line not in self._seen_numbers.get(path, {line}):
            self._mark_shown(call, path)  # by this refusal, so that the retry needs no view
            raise PatchError(self._stale_insert(text, line))
        return self._save(call, path, _inserted(text, line, lines))

    def _mark_shown(self, call: Call, path: str) -> None:
        call.mark_shown(path)
        self._seen_numbers.pop(path, None)

    def _stale_insert(self, text: str, line: int) -> str:
        why = f"{CHANGED_SINCE}, so its lines may have moved; check insert_line and send it again."
        if not (total := line_count(text)):
            return f"{why} The file is empty."
        line, reach = min(max(line, 1), total), _LINES_AROUND_A_STALE_INSERT
        first, last = max(line - reach, 1), min(line + reach, total)
        shown = numbered(text, first, last, self._limit - len(why))
        return f"{why} Its last line is now {total}.\n{shown}"

    def _undo_edit(self, given: Arguments, call: Call, path: str) -> str:
        edit = self._history.last(path)
        if edit is None:
            raise PatchError("there is no edit of this file to undo")
        entry = call.file(path)
        if not edit.left(entry):
            raise PatchError(
                "it has changed since the last edit made here, and undoing would lose that change; "
                "view it, and use str_replace"
            )
        restored = None if edit.before is None else entry.but(content=edit.before, rounds=None)
        call.put(path, restored)
        call.finish()
        self._history.forget(edit)
        name = call.spelled(path)
        if restored is None:
            return _heading(call, f"Removed {name}, which the last edit had created.")
        text = restored.text(call.options.encoding)
        return self._outcome(call, f"Undid the last edit of {name}.", text, edit.start, edit.start)

    def _save(self, call: Call, path: str, spliced: Spliced, counts: bool = False) -> str:
        is_unseen = path in self._seen_numbers or call.is_stale(path)
        call.save(path, spliced)
        # Only a match by lines has an outcome; the others are made in a single round.
        place = spliced.outcomes[0] if spliced.outcomes else spliced.rounds[0][0]
        assert isinstance(place, Place), "an edit that changed the file has a place"
        self._commit(call, path, place.start, place.warning)
        heading = f"Edited {call.spelled(path)}"
        heading += "" if place.strategy == "exact" else f" (matched by {place.strategy})"
        heading += f": replaced {occurrences(place.count)}." if counts else "."
        end = place.start + len(place.text)
        answer = self._outcome(call, heading, spliced.text, place.start, end)
        if is_unseen:
            self._seen_numbers[path] = {0, *map(int, re.findall(r"(?m)^ *(\d+)\t", answer))}
        return answer

    def _commit(self, call: Call, path: str, start: int = 0, warning: str = "") -> None:
        before, after = call.finish([warning] if warning else None).files[0].entries
        assert after, "only undo_edit removes a file"
        self._history.add(path, before, after, start)

    def _outcome(self, call: Call, heading: str, text: str, start: int, end: int) -> str:
        heading = _heading(call, heading)
        return f"{heading}\n{excerpt(text, start, end, self._limit - len(heading))}"


def _heading(call: Call, done: str) -> str:
    """Warnings stand before the lines, which may be cut."""
    return "\n".join([done, *warning_lines(call.report.warnings if call.report else [])])


def _lines_in(view_range: list[object], total: int) -> tuple[int, int]:
    match view_range:
        case [int(first), int(last)] if first >= 1 and (last >= first or last == -1):
            if first > total:
                raise PatchError(f"view_range starts past the end: the last line is {total}")
            return first, total if last == -1 else min(last, total)
    raise PatchError(
        "view_range must be two whole numbers: the first line, counted from 1, and the last or -1"
    )


def _inserted(text: str, line: int, lines: str) -> Spliced:
    """`text` with whole lines put after `line`. They take its line ending."""
    total = line_count(text)
    if not 0 <= line <= total:
        raise PatchError(f"insert_line must be from 0, for the top, to {total}, the last line")
    start = offset_after(text, line)
    ending = ending_at(text if "\n" in text else lines, max(start - 1, 0))
    lines = with_ending(without_ending(lines), ending)
    if line == total > 0 and text[-1] != "\n":
        # The final newline stays absent, unless a blank line comes last and is nothing without it.
        lines = ending + lines + ending * (lines[-1:] in "\n")
    else:
        lines += ending
    result = Spliced(text)
    result.make([Place(start, start, lines, line, 0)])
    return result
