"""Finds the file entries of a diff among whatever surrounds them."""

from __future__ import annotations

import re

from .._errors import ParseError, unreadable
from .._limits import MAX_FILES, TOO_MANY_FILES
from .._model import FilePatch, Hunk
from .._text import line_end
from . import markers, unified
from .names import header_name

_NAMES = re.compile(r"--- (.*)\n\+\+\+ (.*)\n")
_GIT_EDIT = re.compile(
    r"diff --git a/(\S+) b/\1\nindex \w+\.\.\w+ (100644|100755)\n--- (a/\1)\n\+\+\+ (b/\1)\n"
)
_START = (
    rf"(?m)^([ \t]*)(?:diff --(?:git|cc|combined) |--- .*\n[ \t]*\+\+\+ "
    rf"|@@(?![A-Za-z_])|{markers.COMMIT}"
    r"|Binary files? .* (?:differ|has changed)\r?$|Cannot display: |Property changes on: "
    rf"|{markers.SUBMODULE}|(?P<context>{markers.CONTEXT})|(?P<normal>{markers.NORMAL}))"
)
_ENCODED_MAIL = r"(?ms)^Content-Transfer-Encoding: quoted-printable.*?=(?:[0-9A-F]{2}|\r?$)"
_FENCE = r"(?m)^[ \t]*(?:```|~~~\w*$)"
_END_OF_MESSAGE = r"(?m)^(?:---\r?$|diff --git |From [0-9a-f]{40} )"
_END_OF_LOG_MESSAGE = r"\n(?!(?:Author|Commit|Date|Merge|Notes).*:|    |\r?\n)"


def read(text: str) -> list[FilePatch]:
    # Most patches are edits to files, back to back, and those need no search.
    files: list[FilePatch] = []
    position = 0
    while len(files) <= MAX_FILES:
        if header := _GIT_EDIT.match(text, position):
            file = FilePatch(header[3], header[4], [])
            file.prefix_depth = 1
            file.old_mode = file.new_mode = int(header[2], 8)
        elif (header := _NAMES.match(text, position)) and "\r" not in header[0]:
            file = _named(header, [])
        else:
            break
        file.hunks, end = unified.read_hunks(text, header.end())
        if not file.hunks or (file.creates and file.hunks[0].old):
            break
        files.append(file)
        position = end
        if position == len(text):
            return files
    if "quoted-printable" in text and (encoded := re.search(_ENCODED_MAIL, text)):
        why = "this mail is quoted-printable; decode it first, as `git mailinfo` does"
        raise unreadable(why, text, encoded.start())
    return _Scanner(files).scan(text, position)


def _named(names: re.Match[str], hunks: list[Hunk]) -> FilePatch:
    old, new = header_name(names[1]), header_name(names[2])
    if old != "a/dev/null" or new != "b/dev/null":  # models give it a prefix too
        old, new = (None if old == "a/dev/null" else old), (None if new == "b/dev/null" else new)
    if old is None and new:
        new = new.removesuffix(" (new file)")
    file = FilePatch(old, new, hunks)
    if old is None or new is None:
        file.creates, file.deletes = new is not None, old is not None
        file.absent_path = header_name(names[2 if old else 1].partition("\t")[0])
    return file


class _Scanner:
    def __init__(self, files: list[FilePatch]) -> None:
        self.files = files
        self.mail_began = False
        self.in_fence = False

    def scan(self, text: str, position: int, is_unwrapped: bool = False) -> list[FilePatch]:
        while found := re.compile(_START).search(text, position):
            self._pass_over(text, position, found.start())
            if found[0] == "@@" and self.files:
                self._refuse_other_name(text, position, found.start())
            position = found.start()
            is_crlf = text.endswith("\r\n", position, line_end(text, position))
            if text.startswith("From ", position):
                self.mail_began = True
                message = re.compile(_END_OF_MESSAGE).search(text, found.end())
                position = message.start() if message else line_end(text, position)
            elif text.startswith("commit ", position):
                self.mail_began = True
                message = re.compile(_END_OF_LOG_MESSAGE).search(text, position)
                position = message.end() if message else line_end(text, position)
            elif found[1] and is_unwrapped:
                raise unreadable("this diff's lines are not all indented alike", text, position)
            elif found[1] or (is_crlf and not is_unwrapped):
                position = self._unwrap(text, position, found[1], is_crlf)
            elif found.lastgroup:
                position = self._older_entry(text, position, found.lastgroup)
            else:
                position = self._entry(text, position)
            if len(self.files) > MAX_FILES:
                raise unreadable(TOO_MANY_FILES, text, position)
        self._pass_over(text, position, len(text))
        if self.in_fence and not is_unwrapped and self.files and position >= len(text.rstrip()):
            # A fence that never closes means a reply that was cut off, unless the counts add up.
            if not any(hunk.is_counted() for hunk in self.files[-1].hunks[-1:]):
                why = "the patch is cut off: its code fence is never closed"
                raise unreadable(why, text, len(text))
        return self.files

    def _pass_over(self, text: str, start: int, end: int) -> None:
        if start == end:
            return
        if not (self.mail_began and text.startswith("---", start)):  # a mail's notes
            markers.refuse_leftovers(text, start, end)
        self.in_fence ^= len(re.compile(_FENCE).findall(text, start, end)) % 2 == 1
        if self.files and not self.mail_began:
            if found := re.compile(markers.LOOSE_DIFF_LINE).search(text, start, end):
                why = "this line is in no hunk; give it an @@ header, and each line a prefix"
                raise unreadable(why, text, found.start())

    def _refuse_other_name(self, text: str, start: int, end: int) -> None:
        """A hunk with no header goes to the last file, so the prose must not name another."""
        from .mentions import names_above

        last = self.files[-1].path
        name = last and names_above(text, start, end, last)[0]
        if name and "." in name and not f"/{last}".endswith(f"/{name}"):
            raise unreadable(f"this hunk needs '---' and '+++' lines to be for {name}", text, end)

    def _unwrap(self, text: str, start: int, indent: str, is_crlf: bool) -> int:
        """Scans a part that was indented, or saved with CRLF, as if it were not."""
        over = rf"\n(?!{indent}|[ \t]*\r?\n)" if indent else r"\n(?=(?:diff |--- ).*(?<!\r)\n\S)"
        found = re.compile(over).search(text, start)
        end = found.end() if found else len(text)
        part = text[start:end].replace("\r\n", "\n") if is_crlf else text[start:end]
        if indent:
            part = re.sub(rf"(?m)^(?:{indent}|[ \t]+$)", "", part)
        try:
            self.scan(part, 0, is_unwrapped=True)
        except ParseError as error:
            error.line += text.count("\n", 0, start)
            raise
        return end

    def _entry(self, text: str, start: int) -> int:
        position, file = start, None
        if text.startswith("diff --git ", start):
            from .git import read_header

            file, position = read_header(text, start)
        elif not text.startswith(("--- ", "@@"), start):
            return self._unsupported(text, start)
        if text.startswith("Binary files ", position) and file:
            file.unsupported, position = markers.NO_CONTENT, line_end(text, position)
        if names := _NAMES.match(text, position):
            named, position = _named(names, []), names.end()
            if file is None:
                file = named
            elif not file.move:
                file.old_path = None if file.creates else named.old_path
                file.new_path = None if file.deletes else named.new_path
                file.creates, file.deletes = file.old_path is None, file.new_path is None
        hunks, end = unified.read_hunks(text, position)
        if names and not hunks and re.compile(r"[-+ ]").match(text, end):
            if not _NAMES.match(text, end):
                hunk, end = unified.read_hunk(text, "@@", end)
                hunks = [hunk]
        if file is None:
            return self._continue_file(hunks, end) if hunks else line_end(text, start)
        if file.creates and len(hunks) == 1 and set(hunks[0].old) == {"\n"}:
            hunks = [Hunk.block("", hunks[0].new)]  # its blank lines lost their plus
        file.hunks = hunks
        if not hunks and not self._means_something(file, text, end):
            raise unreadable("this file header has no hunk after it", text, start)
        self._add(file)
        return max(end, line_end(text, start))

    def _older_entry(self, text: str, start: int, kind: str) -> int:
        from . import older

        names, hunks, end = older.read_entry(text, start, kind)
        if names is None:
            return self._continue_file(hunks, end)
        self._add(_named(names, hunks))
        return end

    def _means_something(self, file: FilePatch, text: str, end: int) -> bool:
        if re.compile(r"\s*(?:@@|Property changes on: )").match(text, end):
            return True
        is_whole_file = file.creates or file.deletes or file.move or file.binary
        return bool(is_whole_file or file.unsupported) or file.old_mode != file.new_mode

    def _continue_file(self, hunks: list[Hunk], end: int) -> int:
        """Hunks with no header of their own belong to the last file, if there is one."""
        if self.files:
            self.files[-1].hunks += hunks
        else:
            self._add(FilePatch(None, None, hunks))
        return end

    def _unsupported(self, text: str, start: int) -> int:
        end = line_end(text, start)
        line = text[start:end].rstrip("\n")
        if line.startswith("diff "):
            name, why = line.split(" ", 2)[2], "combined diffs (of a merge) are not supported"
            end = text.find("\ndiff ", start) + 1 or len(text)
        elif line.startswith("Submodule "):
            name = re.sub(r"^Submodule | [0-9a-f]+\.{2,3}[0-9a-f]+.*", "", line)
            why = markers.NO_SUBMODULES
        elif line.startswith("Property"):
            name, why = line.partition(": ")[2], "svn property changes are not supported"
            end = text.find("\nIndex: ", start) + 1 or len(text)
        elif line.startswith("Cannot"):
            index = text.rfind("Index: ", 0, start)
            name = text[index + 7 : line_end(text, index)].strip() if index >= 0 else ""
            why = markers.NO_CONTENT
        else:
            name = re.sub(r"^Binary files? | (?:differ|has changed)$", "", line)
            name, why = (
                name.removesuffix(" and /dev/null").rpartition(" and ")[2],
                markers.NO_CONTENT,
            )
        file = FilePatch(name, name, [])
        file.unsupported = why
        self._add(file)
        return end

    def _add(self, file: FilePatch) -> None:
        if self.mail_began:
            file.opens_batch, self.mail_began = True, False
        self.files.append(file)
