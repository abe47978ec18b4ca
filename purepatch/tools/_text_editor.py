"""Serves Anthropic's text editor tool."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._errors import NoMatchError, PatchError
from .._files.plan import Plan
from .._model import Hunk, Place
from .._replace import replaced
from .._report import ApplyReport
from .._splice import Spliced
from .._text import ending_at, printable, with_ending, without_ending
from ._arguments import Arguments
from ._display import ESCAPES, excerpt, line_count, listing, numbered, offset_after
from ._history import History
from ._workspace import MAX_CHARACTERS, OpenFile, ToolResult, Workspace, file_patch, naming

if TYPE_CHECKING:
    from .._files.draft import Root
    from .._files.run import Check

_MIN_CHARACTERS = 500
_SEARCHED_FOR_NUL = 8000  # as git does, to tell a binary file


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
    ) -> None:
        if max_characters < _MIN_CHARACTERS:
            raise PatchError(f"max_characters must be {_MIN_CHARACTERS} or more")
        self._workspace = Workspace(root, check, overwrite, encoding)
        self._limit = max_characters
        self._history = History()

    def run(self, tool_input: object) -> ToolResult:
        """Serves the `input` of a `tool_use` block. A bad call gives a result with `is_error`."""
        return self._workspace.answer(lambda: self._serve(Arguments(tool_input)), self._limit)

    def _serve(self, given: Arguments) -> str:
        commands = {
            "view": self._view,
            "create": self._create,
            "str_replace": self._str_replace,
            "insert": self._insert,
            "undo_edit": self._undo_edit,
        }
        command = given.choice("command", commands)
        name = given.required("path", str)
        plan = self._workspace.plan()
        with naming(name):
            is_root = command == "view" and not plan.draft.components(name)
            return commands[command](given, plan, "" if is_root else plan.draft.resolve(name, True))

    def _view(self, given: Arguments, plan: Plan, path: str) -> str:
        wanted = given.optional("view_range", list)
        if not path or ((entry := plan.draft.get(path)) and entry.is_directory):
            if wanted:
                raise PatchError("it is a directory, and view_range is for files")
            return listing(plan.draft.tree, path, self._limit)
        text = OpenFile(self._workspace, plan, path).text
        if "\0" in text[:_SEARCHED_FOR_NUL]:
            raise PatchError("it is a binary file, which cannot be shown as text")
        total = line_count(text)
        if not total:
            return "The file is empty."
        return numbered(text, *_lines_in(wanted or [1, -1], total), self._limit)

    def _create(self, given: Arguments, plan: Plan, path: str) -> str:
        text = given.required("file_text", str)
        file = file_patch(None, given.required("path", str))
        entry = plan.draft.get(path)
        if entry and entry.content and not self._workspace.overwrite:
            raise PatchError("it exists and has content; change it with str_replace or insert")
        plan.add([[file.but(new_path=path, hunks=[Hunk.block("", text)])]], None)
        self._remember(self._workspace.commit(plan))
        return self._outcome(f"Created {path}.", text, 0, len(text))

    def _str_replace(self, given: Arguments, plan: Plan, path: str) -> str:
        old, new = given.required("old_str", str), given.optional("new_str", str)
        if new is None:  # which deletes, so it had better not be there under another name
            given.refuse_others("command", "path", "old_str", "new_str")
        file = OpenFile(self._workspace, plan, path)
        if not old and file.text:
            raise PatchError("old_str is empty; quote the text to replace, or use insert")
        try:
            spliced = replaced(file.text, old, new or "", False, False)
        except NoMatchError as error:
            if "\\" in old and old not in file.text and old in printable(file.text):
                error.reason += f"\n{ESCAPES}"
            raise
        return self._save(file, spliced)

    def _insert(self, given: Arguments, plan: Plan, path: str) -> str:
        line = given.required("insert_line", int)
        # The tool's versions before 20250728 call it new_str.
        text, by_old_name = given.optional("insert_text", str), given.optional("new_str", str)
        if text and by_old_name and text != by_old_name:
            raise PatchError("insert_text and new_str differ; send only one of them")
        if not (text := text or by_old_name):
            raise PatchError("insert_text is missing or empty; for a blank line, send a line break")
        file = OpenFile(self._workspace, plan, path)
        return self._save(file, _inserted(file.text, line, text))

    def _undo_edit(self, given: Arguments, plan: Plan, path: str) -> str:
        edit = self._history.last(path)
        if edit is None:
            raise PatchError("there is no edit of this file to undo")
        entry = plan.draft.file(path)
        if not edit.left(entry):
            raise PatchError(
                "it has changed since the last edit made here, and undoing would lose that change; "
                "view it, and use str_replace"
            )
        restored = None if edit.before is None else entry.but(content=edit.before, rounds=None)
        plan.lay(path, restored)
        self._workspace.commit(plan)
        self._history.forget(edit)
        if restored is None:
            return f"Removed {path}, which the last edit had created."
        text = restored.text(plan.encoding)
        return self._outcome(f"Undid the last edit of {path}.", text, edit.start, edit.start)

    def _save(self, file: OpenFile, spliced: Spliced) -> str:
        # Only a match by lines has an outcome; the others are made in a single round.
        place = spliced.outcomes[0] if spliced.outcomes else spliced.rounds[0][0]
        report = file.save(spliced)
        assert isinstance(place, Place), "an edit that changed the file has a place"
        self._remember(report, place.start)
        how = "" if place.strategy == "exact" else f" (matched by {place.strategy})"
        end = place.start + len(place.text)
        return self._outcome(f"Edited {file.path}{how}.", spliced.text, place.start, end)

    def _remember(self, report: ApplyReport, start: int = 0) -> None:
        before, after = report.files[0].entries
        assert after, "only undo_edit removes a file"
        self._history.add(report.files[0].path, before, after, start)

    def _outcome(self, heading: str, text: str, start: int, end: int) -> str:
        return f"{heading}\n{excerpt(text, start, end, self._limit - len(heading))}"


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
