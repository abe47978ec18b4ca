"""Works a patch out on a draft of the tree. Nothing is written here."""

from __future__ import annotations

import stat
from contextlib import suppress

from .._errors import NOT_EMPTIED, HunkApplyError, NoMatchError, PatchError
from .._limits import FILE_TOO_LARGE, MAX_EXPANSION, MAX_FILE_SIZE, TOO_MUCH_EXPANSION
from .._model import SYMLINK, FilePatch, Hunk
from .._report import FileResult, HunkResult
from .._splice import Spliced, splice
from .._text import BOM, encode
from .draft import Draft, refuse_unless_file
from .prefixes import Namer, starts_from_nothing
from .tree import FILE, Entry

_EXISTS = "it exists and has content; edit it instead, or delete it first"
_HINTED_HUNKS = 20


class Plan:
    def __init__(
        self, draft: Draft, mode: str, max_fuzz: int, overwrite: bool, encoding: str
    ) -> None:
        self.draft = draft
        self.mode = mode
        self.max_fuzz = max_fuzz
        self.overwrite = overwrite
        self.encoding = encoding
        self.results: list[FileResult] = []
        self.touched: dict[FileResult, set[str]] = {}
        self._touching: dict[str, list[FileResult]] = {}
        self._result_at: dict[str, FileResult] = {}
        self._missed: list[tuple[Hunk, NoMatchError]] = []
        self._deleted: dict[str, Entry] = {}
        self._expansion = 0
        # For one batch: the paths that entries will move or delete, what has been pushed aside
        # from those meanwhile, and what each path that has changed held at the start.
        self._leaving: set[str] = set()
        self._aside: dict[str, Entry] = {}
        self._at_start: dict[str, Entry | None] = {}

    def add(self, steps: list[list[FilePatch]], strip: int | None) -> None:
        namer = Namer(self.draft, [file for step in steps for file in step], strip)
        for step in steps:
            self._leaving, self._aside, self._at_start = set(), {}, {}
            for file in step:
                if _vacates(file):
                    with suppress(PatchError):
                        self._leaving.add(self.draft.resolve(namer.names(file)[0], False))
            # A copy is undone last, when its source is again what was copied.
            for file in sorted(step, key=lambda file: file.move == "uncopy"):
                self._add_file(file, namer)
            for path in self._aside:
                if all(result.ok for result in self._touching[path]):  # else that is the cause
                    self.refuse(path, PatchError(_EXISTS))
        self._point_to_other_files()

    def lay(self, path: str, entry: Entry | None) -> None:
        """Adds a change that the caller worked out itself, to a file that is in the draft."""
        result = self._result_for(FilePatch(path, path, []), path, path)
        result.record("patched" if entry else "deleted", self.draft.get(path), entry)
        self._put(path, entry)

    def refuse(self, path: str, error: PatchError) -> None:
        result = self._result_at.get(path) or next(iter(self._touching.get(path, ())), None)
        if result is None:  # a directory on the way to a file, or a name that was only tried
            inside = (each for each in self.results if each.path.startswith(path + "/"))
            result = next(inside, self.results[0])
            error.reason = f"{path}: {error.reason}" if path else error.reason
        result.fail(error)

    def drop_failures(self) -> None:
        """Takes back each file that failed, and each that a move ties to one."""
        doomed = [path for each, paths in self.touched.items() if each.error for path in paths]
        while doomed:
            self.draft.laid.pop(path := doomed.pop(), None)
            for result in self._touching.pop(path, ()):
                if result.ok:
                    result.skip()
                    doomed += self.touched[result]

    def _add_file(self, file: FilePatch, namer: Namer) -> None:
        old = new = file.path or ""
        try:
            if file.other_paths and not file.creates:
                file = self._settled(file, namer)
            old, new = namer.names(file)
            is_link = SYMLINK in (file.old_mode, file.new_mode)
            follow = not (is_link or file.deletes or file.move or file.creates)
            source = self.draft.resolve(old, follow, self._leaving)
            new = source if new == old else self.draft.resolve(new, follow, self._leaving)
            old = source
        except PatchError as error:
            self._result_for(file, old, new).fail(error)
            return
        result = self._result_for(file, old, new)
        try:
            self._change(file, old, new, result)
        except PatchError as error:
            result.fail(error)
            if self.mode == "gnu" and file.creates and file.hunks and error.reason == _EXISTS:
                result.hunks[-1] = HunkResult(HunkApplyError(_EXISTS))  # GNU patch fails the hunk

    def _settled(self, file: FilePatch, namer: Namer) -> FilePatch:
        """Where prose leaves the file in doubt, the edit has to fit only one of them."""
        fitting = []
        for name in dict.fromkeys(filter(None, (file.path, *file.other_paths))):
            with suppress(PatchError):
                named = file.but(old_path=name, new_path=name)
                entry = self.draft.get(self.draft.resolve(namer.names(named)[0], True))
                text = readable(entry, self.encoding) if entry else ""
                if not splice(text, file.hunks, self.mode, self.max_fuzz).failed:
                    fitting.append(named)
        if len(fitting) > 1:
            names = " and ".join(str(each.path) for each in fitting)
            raise PatchError(f"the edit fits {names}; put the file's name alone on the line above")
        return fitting[0] if fitting and not file.path else file

    def _result_for(self, file: FilePatch, old: str, new: str) -> FileResult:
        """Several entries for one file are reported as one."""
        path = old if file.move == "uncopy" else new
        result = None if file.move else self._result_at.get(path)
        if result is None or (file.deletes and path in self._aside):
            result = self._result_at[path] = FileResult(path)
            self.results.append(result)
            self.touched[result] = set()
        for each in {old, new} - self.touched[result]:
            self.touched[result].add(each)
            self._touching.setdefault(each, []).append(result)
        return result

    def _change(self, file: FilePatch, old: str, new: str, result: FileResult) -> None:
        if file.unsupported:
            raise PatchError(file.unsupported)
        is_new = file.creates or (self.draft.get(old) is None and starts_from_nothing(file))
        if is_new and (file.new_path or "").endswith("/"):
            raise PatchError("the path ends in a slash, so it names a directory, not a file")
        entry = self._blank(file) if is_new else self._source(file, old)
        if file.old_mode and (file.old_mode == SYMLINK) != entry.is_link and entry.owner:
            raise PatchError(
                f"it is {'' if entry.is_link else 'not '}a symlink, unlike in the patch"
            )
        edited = self._edited(file, entry, result)
        if edited is None:
            return
        if file.move == "uncopy":
            if edited.content != self.draft.file(new).content:
                raise PatchError(
                    f"it is no longer a copy of {new}, so removing it would lose lines"
                )
        elif file.deletes and not (file.deletes_unseen or self._is_emptied(edited, file)):
            raise PatchError(NOT_EMPTIED)
        if file.deletes or file.move == "uncopy":
            self._vacate(old)
            self._deleted[old] = entry
            result.record("deleted", entry, None)
            return
        if edited.is_link and (not edited.content or "\0" in edited.text()):
            raise PatchError("a symlink's target cannot be empty, or have a NUL character in it")
        if is_new or old != new:
            self._make_room(new)
        if file.move == "rename":
            self._vacate(old)
        previous = self.draft.get(new) or self._deleted.get(new)
        if is_new and previous is not None and stat.S_ISREG(previous.mode) and not edited.is_link:
            if new not in self._aside:  # written over or made again, but still the same file
                self._refuse_placeholder(file, previous)
                entry = previous
                mode = _with_run_bit(previous.mode, file.new_mode)
                edited = edited.but(mode=mode, owner=previous.owner)
        self._put(new, edited)
        action = {"rename": "renamed", "copy": "copied"}.get(file.move, "patched")
        result.record("created" if is_new else action, entry if entry.origin else None, edited)
        if file.move:
            result.old_path = old

    def _refuse_placeholder(self, file: FilePatch, previous: Entry) -> None:
        """A new file's hunk has no old side, so the locator cannot see what it would replace."""
        if previous.content and file.hunks and not file.hunks[0].header:
            from .._locate.placeholders import refuse_placeholder

            try:
                with suppress(UnicodeError):
                    refuse_placeholder(previous.text(self.encoding), file.hunks[0].new)
            except HunkApplyError as error:
                raise PatchError(error.reason) from None

    def _is_emptied(self, entry: Entry, file: FilePatch) -> bool:
        """Removing every line of a file leaves its byte-order mark."""
        return not entry.content or bool(file.hunks and entry.text(self.encoding) in ("", BOM))

    def _blank(self, file: FilePatch) -> Entry:
        is_text = self.draft.tree.holds_text and not file.binary
        return Entry("" if is_text else b"", SYMLINK | 0o777 if file.new_mode == SYMLINK else FILE)

    def _source(self, file: FilePatch, path: str) -> Entry:
        if path in self._aside and _vacates(file):
            return self._aside[path]
        earlier = self._at_start.get(path) if file.move == "copy" else None
        return earlier or self.draft.file(path)

    def _vacate(self, path: str) -> None:
        self._leaving.discard(path)
        if self._aside.pop(path, None) is None:
            self._put(path, None)

    def _make_room(self, path: str) -> None:
        entry = self.draft.get(path)
        if entry is None or entry.is_directory:  # a directory is judged when the plan is whole
            return
        refuse_unless_file(entry)
        if path in self._leaving and path not in self._aside:
            self._aside[path] = entry
        elif entry.content and not self.overwrite:
            raise PatchError(_EXISTS)

    def _put(self, path: str, entry: Entry | None) -> None:
        self._at_start.setdefault(path, self.draft.get(path))
        self.draft.put(path, entry)

    def _edited(self, file: FilePatch, entry: Entry, result: FileResult) -> Entry | None:
        """None if a hunk failed, which `result` then shows."""
        if file.new_mode != file.old_mode and not entry.is_link:
            entry = entry.but(mode=_with_run_bit(entry.mode, file.new_mode))
        if file.move == "copy":
            self._expand(len(entry.content))
        if file.binary:
            from .._binary import patched

            return entry.but(content=patched(entry.data(), file, self._expand), rounds=None)
        if not file.hunks:
            return entry
        first = file.hunks[0]
        text = readable(entry, self.encoding, "\0" in first.old or "\0" in first.added)
        spliced = splice(text, file.hunks, self.mode, self.max_fuzz)
        for hunk, outcome in zip(file.hunks, spliced.outcomes, strict=True):
            result.hunks.append(HunkResult(outcome))
            if isinstance(outcome, HunkApplyError):
                outcome.path, outcome.hunk = result.path, len(result.hunks)
                result.fail(outcome)
                if isinstance(outcome, NoMatchError):
                    self._missed.append((hunk, outcome))
        return None if spliced.failed else rewritten(entry, spliced, self.encoding)

    def _expand(self, size: int) -> None:
        self._expansion += size
        if self._expansion > MAX_EXPANSION:
            raise PatchError(TOO_MUCH_EXPANSION)

    def _point_to_other_files(self) -> None:
        for hunk, error in self._missed[:_HINTED_HUNKS]:
            wanted = hunk.old.rstrip("\n")
            for path in self._result_at:
                entry = self.draft.seen.get(path)
                with suppress(UnicodeError):
                    if path != error.path and entry and wanted.strip():
                        if wanted in entry.text(self.encoding):
                            error.reason += f"\nThis text is in {path}: is the edit meant for it?"
                            break


def readable(entry: Entry, encoding: str, expects_nul: bool = False) -> str:
    """The entry's text, if writing that back would give the same bytes."""
    content = entry.content
    if isinstance(content, str):
        return content
    if encoding == "utf-8":
        marked = content[:2] in (b"\xff\xfe", b"\xfe\xff") and b"\0" in content[:200]
        striped = len(content) > 7 and b"\0" * 4 in (content[:8:2], content[1:8:2])
        if (marked or (striped and content[:8].count(0) == 4)) and not expects_nul:
            raise PatchError("it looks like UTF-16; if it is, give the encoding, such as utf-16")
        return entry.text()
    try:
        text = entry.text(encoding)
        if not content or entry.is_link or encode(text, encoding) == content:
            return text
    except UnicodeError as error:
        raise PatchError(f"it is not {encoding}: {error}") from None
    raise PatchError(
        f"writing it as {encoding} would change its bytes; give the exact encoding, "
        "such as utf-16-be or utf-16-le for utf-16"
    )


def rewritten(entry: Entry, spliced: Spliced, encoding: str) -> Entry:
    content: str | bytes = spliced.text
    if isinstance(entry.content, bytes):
        try:
            content = encode(spliced.text, "utf-8" if entry.is_link else encoding)
        except UnicodeError as error:
            raise PatchError(f"the new text cannot be written as {encoding}: {error}") from None
    if len(content) > MAX_FILE_SIZE:
        raise PatchError(FILE_TOO_LARGE)
    rounds = None if entry.rounds is None else (*entry.rounds, *spliced.rounds)
    return entry.but(content=content, rounds=rounds)


def _vacates(file: FilePatch) -> bool:
    return file.deletes or file.move in ("rename", "uncopy")


def _with_run_bit(mode: int, stated: int | None) -> int:
    """Git records only whether a file can be run. Whoever can read it can then run it."""
    if stated is None:
        return mode
    return mode | (mode & 0o444) >> 2 if stated & 0o100 else mode & ~0o111
