"""The arguments of a tool call, whether it came as JSON, as tags or straight to a handler.

Each argument is honoured, or is a remark, or refuses the call by name.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from .._errors import PatchError
from .._text import clipped

# What an argument is for, and the vendors' names for it. Case, `_` and `-` make no difference.
ROLES = {
    "path": "path file_path filename target_file file",
    "folder": "workdir cwd working_directory",
    "command": "command type action operation mode",
    "tool": "name tool tool_name",
    "old": "old_str old_string old_text old search",
    "new": "new_str new_string new_text new replace",
    "edits": "edits",
    "replace_all": "replace_all allow_multiple all",
    "count": "expected_replacements expected_occurrences expected_count",
    "insert_line": "insert_line",
    "insert_text": "insert_text",
    "content": "file_text content contents",
    "overwrite": "overwrite",
    "patch": "patch diff input cmd",
    "move_to": "move_to",
    "view_range": "view_range",
    "dry_run": "dry_run",
}
# These are for the reader of a log or for the agent's own loop, and change no byte.
REMARKS = (
    "analysis comment commit_message confidence description display_description explanation "
    "instruction instructions intent justification note notes rationale reason reasoning summary "
    "thought title id call_id language line_count security_risk task_progress timeout timeout_ms "
    "yield_time_ms max_output_tokens"
)
# These are harmless with the value that is the default anyway.
DEFAULTS = {"encoding": ("utf-8", "utf8"), "casesensitive": ("true",), "matchcase": ("true",)}
_COMMANDS = {
    **dict.fromkeys(("replace", "edit", "modify", "update"), "str_replace"),
    **dict.fromkeys(("write", "overwrite", "rewrite", "w"), "create"),
    **dict.fromkeys(("function", "tool_use", "tool_call"), ""),  # what kind of record it is
    "read": "view",
}

# The words in a tool's name that say what it does.
_READING = "read view grep glob search find list ls cat open show get stat info"
_WRITING = "write create save new"
_CHANGING = "edit replace patch diff apply update delete remove insert append rename move copy"
# A tool with one of these in its name does not simply make the edit that it is given.
_OTHERWISE = "regex insert append prepend rename move preview check validate dry revert undo"

_DRY_RUN = "{} asks for a dry run, which this call cannot have; leave it out to edit"
_UNKNOWN = (
    "the argument {!r} is not supported here, and may change what the call means; "
    "send the edit without it"
)


def plain(key: str) -> str:
    """One spelling for `old_string`, `oldString` and `old-string`."""
    return key.lower().replace("_", "").replace("-", "")


_ROLE_OF = {plain(key): role for role, keys in ROLES.items() for key in keys.split()}
_ROLE_OF.update(dict.fromkeys(map(plain, REMARKS.split()), "remark"))


@lru_cache(maxsize=256)
def role_of(key: str) -> str:
    """Empty for an argument that the table lacks."""
    return _ROLE_OF.get(plain(str(key)), "")


@lru_cache(maxsize=256)
def words_of(tool: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", tool))


def writes(tool: str) -> bool:
    """Whether the tool's `content` is a whole file."""
    words = words_of(tool)
    return not words.isdisjoint(_WRITING.split()) and words.isdisjoint(("append", "insert", "todo"))


def changes(tool: str) -> bool:
    return writes(tool) or not words_of(tool).isdisjoint(_CHANGING.split())


def only_reads(tool: str) -> bool:
    words = words_of(tool)
    return "todo" in words or not (words.isdisjoint(_READING.split()) or changes(tool))


def refuse_other_tool(tool: str) -> None:
    if tool and (others := words_of(tool).intersection(_OTHERWISE.split())):
        why = f"{tool} does not simply make an edit ({min(others)}); send the edit to make"
        raise PatchError(why, code="unknown-call")


class Call:
    """`tool` and `path` are those of the call around it, unless its own arguments give them.

    Models that must fill in every argument send null, false, zero or nothing for those that they
    do not mean. Such a dummy is never refused.
    """

    def __init__(self, arguments: Mapping[str, object], tool: str = "", path: str | None = None):
        self.arguments = arguments
        self._roles: dict[str, str] = {}  # of each key
        self._keys: dict[str, str] = {}  # the first that is no dummy, for each role
        for key, value in arguments.items():
            if value is not None:
                role = role_of(key)
                if role == "command" and not (isinstance(value, str) and value.isidentifier()):
                    role = "patch" if key == "command" else ""  # a shell's, which may hold one
                if role not in self._keys or not arguments[self._keys[role]]:
                    self._keys[role] = key
                self._roles[key] = role
        name, own_path = self.get("tool"), self.get("path")
        self.tool = name if isinstance(name, str) else tool
        self.path = (own_path.strip() if isinstance(own_path, str) else None) or path
        self.command = _command(self.get("command")) if "command" in self._keys else ""

    def key(self, role: str) -> str:
        """The name under which the call gives it, or nothing."""
        return self._keys.get(role, "")

    def get(self, role: str) -> object:
        return self.arguments[self._keys[role]] if role in self._keys else None

    def text(self, role: str) -> str | None:
        value = self.get(role)
        if value is None or isinstance(value, str):
            return value
        raise PatchError(f"{self.key(role)} must be a string")

    def flag(self, role: str) -> bool:
        word = str(self.get(role) or "").strip().lower()
        if word not in ("true", "false", "1", "0", ""):
            raise PatchError(f"{self.key(role)} must be true or false")
        return word in ("true", "1")

    def number(self, role: str) -> int | None:
        if (value := self.get(role)) in (None, ""):
            return None
        if not re.fullmatch(r"\s*[0-9]{1,18}\s*", str(value)):
            raise PatchError(f"{self.key(role)} must be a whole number, 0 or more")
        return int(str(value))

    def refuse_others(self, *roles: str) -> None:
        """Refuses the call for any argument that is neither a remark nor in one of these roles."""
        for key, role in self._roles.items():
            if role in roles or role == "tool":
                if key != self._keys[role] and self._differs(role, self.arguments[key]):
                    why = f"{self.key(role)} and {key} differ; give only one of them"
                    raise PatchError(why, code="unknown-argument")
            elif role != "remark" and not _is_a_dummy(key, self.arguments[key]):
                why = _DRY_RUN if role == "dry_run" else _UNKNOWN
                raise PatchError(why.format(clipped(str(key), 60)), code="unknown-argument")

    def _differs(self, role: str, value: object) -> bool:
        if role == "command":
            return _command(value) not in ("", self.command)
        return bool(value) and value != self.get(role)


def _is_a_dummy(key: str, value: object) -> bool:
    if usual := DEFAULTS.get(plain(str(key))):
        return str(value).strip().lower() in ("", *usual)
    return not value or value in ("false", "False")


def _command(value: object) -> str:
    return _COMMANDS.get(word := str(value).lower(), word)
