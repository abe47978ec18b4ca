"""The log for everyone else: a file, an edit and perhaps a result on each line."""

from __future__ import annotations

import re
from typing import cast, get_args

from ..case import Edit, Format
from .calls import Call, Cause, LeftOut, Texts
from .files import absolute
from .harvest import Kind
from .reader import Reader, key_of, string
from .records import Record, mapping, text, unquoted

PATH = ("path", "file_path", "filePath")
OLD = ("old", "old_str", "old_string", "oldString", "old_text", "oldText")
NEW = tuple(name.replace("old", "new") for name in OLD)
ALL = ("all", "replace_all", "replaceAll")
_SIGNS: dict[Format, str] = {
    "v4a": r"(?m)^\s*\*\*\* (Begin Patch|(Add|Update|Delete) File:)",
    "search-replace": r"(?m)^\s*[<-]{3,} ?SEARCH",
    "unified": "",
}
_NAMED = (
    r"(?m)^\*\*\* (?:\w+ File|Move to): *(.*\S)",
    r"(?m)^--- .*\n\+\+\+ (?:b/)?(?!/dev/null)([^\t\r\n]+)",
    r"(?m)^--- (?:a/)?(?!/dev/null)([^\t\r\n]+).*\n\+\+\+ ",
    r"(?m)^rename (?:from|to) (.*\S)",
    r"(?m)^(?:#+ )?([^\s`]+)\s*\n(?:```.*\n)?[<-]{3,} ?SEARCH",
)
_CREATED = (
    r"(?m)^(?:\*\*\* (?:Add File|Move to): *|rename to |--- /dev/null.*\n\+\+\+ (?:b/)?)"
    r"([^\t\r\n]*\S)"
)
_FILE_NAME = r"[\w./\\:-]*\w\.[A-Za-z]\w*"


class Plain(Reader):
    agent = "plain"

    @staticmethod
    def claims(record: Record) -> bool:
        has_file = any(name in record for name in ("file", "before", *PATH))
        return ("edit" in record or "patch" in record) and (has_file or "result" in record)

    def read(self, record: Record) -> None:
        key = key_of(record)
        self.session.model = text(record.get("model"))
        with self.session.attempt(key):
            self.add(key, record)
        self.close()

    def add(self, key: str, record: Record) -> None:
        given, files = record.get("edit", record.get("patch")), self.session.files
        is_call = record.get("format") in (None, "str-replace")
        arguments, patch = unquoted(given) if is_call else {}, text(given)
        files.root = text(record.get("cwd")) or files.root
        named = named_by(patch)
        stated = string(record, *PATH, default="") or string(arguments, *PATH, default="")
        content = record.get("before", record.get("file"))
        if "before" in record:
            stated = stated or text(record.get("file"))
        elif not (stated or named) and re.fullmatch(_FILE_NAME, text(content)):
            stated = text(content)
        content = _by_path(content)
        held = mapping(content)
        path = stated or next(iter([*filter(held.__contains__, named), *held, *named]), "file")
        created = re.findall(_CREATED, patch)
        if content in (None, path, *named):  # only its name is given
            needed = [name for name in named or [path] if name not in created]
            before = {name: files.text(absolute(name, files.root)) for name in needed}
        else:
            before = {} if content == "" and path in created else _texts(content, path)
        after = None
        if (result := _by_path(record.get("result", record.get("after")))) is not None:
            kept = {name: before[name] for name in before if name not in (path, *named)}
            after = kept | _texts(result, created[0] if len(created) == 1 else path)

        names = {name: self._relative(name) for name in (path, *named, *before, *(after or ()))}
        if record.get("rejected"):
            kind = Kind.UNRETRIED if after is None else Kind.RETRIED
        else:
            kind = Kind.UNKNOWN if after is None else Kind.ACCEPTED
        if arguments:
            every = any(arguments.get(name) is True for name in ALL)
            edit = Edit(names[path], string(arguments, *OLD), string(arguments, *NEW), every)
            if path not in before:
                raise LeftOut(Cause.MALFORMED)
            call = Call(key, "str-replace", edit, names, self.session.model)
            matches = before[path].count(edit.old) if edit.old else 0
            if kind is Kind.UNKNOWN and (matches == 1 or (matches and every)):
                kind = Kind.LITERAL
                after = before | {path: before[path].replace(edit.old, edit.new)}
        else:
            format = record.get("format") or next(f for f in _SIGNS if re.search(_SIGNS[f], patch))
            if not patch or format == "str-replace" or format not in get_args(Format):
                raise LeftOut(Cause.MALFORMED)
            patch = _headed(_renamed(patch, names), names[path])
            call = Call(key, cast(Format, format), patch, names, self.session.model)
        if after == before:
            raise LeftOut(Cause.NO_CHANGE)
        self.harvest.add(self.agent, call, kind, before, after)

    def _relative(self, name: str) -> str:
        files = self.session.files
        if re.match(r"/|[A-Za-z]:[\\/]|\.\./", name):
            return files.relative(absolute(name, files.root))
        return absolute(name, "/")[1:]


def named_by(patch: str) -> list[str]:
    """The paths in the headers of the edits that a text holds."""
    return [name for pattern in _NAMED for name in re.findall(pattern, patch)]


def _by_path(content: object) -> object:
    given = mapping(content)
    is_pair = given.keys() == {"path", "content"}
    return {string(given, "path"): given["content"]} if is_pair else content


def _headed(patch: str, name: str) -> str:
    """The logged tool was told the file apart from the patch. A patcher gets only the patch."""
    if patch.startswith("@@"):
        return f"--- a/{name}\n+++ b/{name}\n{patch}"
    return f"{name}\n{patch}" if re.match(r"(```.*\n)?[<-]{3,} ?SEARCH", patch) else patch


def _texts(content: object, path: str) -> Texts:
    texts = content if isinstance(content, dict) else {path: content}
    return {name: string(texts, name) for name in texts}


def _renamed(patch: str, names: dict[str, str]) -> str:
    """Only where a line names the file: the same path may stand in the file's text."""
    prefixes = {"--- ": "--- a/", "+++ ": "+++ b/"}

    def rename(line: re.Match[str]) -> str:
        if names.get(line[2], line[2]) == line[2]:
            return line[0]
        return prefixes.get(line[1], line[1]) + names[line[2]]

    return re.sub(r"(?m)^(--- |\+\+\+ |\*\*\* [\w ]+: *|)([^\t\r\n]+)", rename, patch)
