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
    "yield_time_ms max_output_tokens plan question instance_id transcript_path "
    "model_name_or_path"
)
# The keys under which a record has a call's arguments, as `plain` spells them.
HOLDERS = ("arguments", "input", "parameters", "args", "params", "actioninput", "toolinput")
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
_REMOVING = "delete deleted remove removed rm"
_ADDING_OR_MOVING = "insert append prepend rename move"
_CHANGING = f"{_WRITING} {_REMOVING} {_ADDING_OR_MOVING} copy edit replace patch diff apply update"
_NOT_AN_EDIT = f"{_REMOVING} {_ADDING_OR_MOVING} regex preview check validate dry revert undo"
# An edit is meant if the tag, the `command` or the `action` around it has only these words.
_WRAPPING = (
    "action add answer apply args arguments artifact bash block bolt call calls change changed "
    "changes code command content correction create custom diff diffs dyad edit edits entry exec "
    "execute file files final fix function hunk implementation input invoke item mcp modification "
    "modified modify output parameter parameters patch patches pre replace replacement response "
    "result revision run s search shell snippet solution str text tool unified update updated use"
)

_DRY_RUN = "{} asks for a dry run, which this call cannot have; leave it out to edit"
_OTHER_TOOL = "{} does not simply make an edit; send the edit to make"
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


@lru_cache(maxsize=1024)
def _has_any(name: str, words: str) -> bool:
    return not words_of(name).isdisjoint(words.split())


def writes(tool: str) -> bool:
    """Whether the tool's `content` is a whole file."""
    return _has_any(tool, _WRITING) and not _has_any(tool, "append insert todo")


def changes(tool: str) -> bool:
    return _has_any(tool, _CHANGING)


def removes(tool: str) -> bool:
    return _has_any(tool, _REMOVING)


def takes_away(key: str) -> bool:
    return removes(key) or _has_any(key, "rename renamed renames move moved moves obsolete cleanup")


def orders(key: str) -> bool:
    """Whether a key or a tag may ask for something to be done to the files that it holds."""
    return changes(key) or runs(key) or takes_away(key)


def runs(key: str) -> bool:
    """Whether a key or a tag holds commands, as `run` does and `how_to_run` does not."""
    return key in ("run", "action") or _has_any(key, "shell bash terminal command commands cmd")


def only_reads(tool: str) -> bool:
    return _has_any(tool, "todo") or (_has_any(tool, _READING) and not changes(tool))


def is_a_wrapper(name: str) -> bool:
    words = words_of(name.rpartition(":")[2])
    return bool(words) and words.issubset(_WRAPPING.split())


def refuse_other_tool(tool: str) -> None:
    """For a tool that is given an edit. Any name will do, unless it says otherwise."""
    if _has_any(tool, _NOT_AN_EDIT):
        raise PatchError(_OTHER_TOOL.format(clipped(tool, 60)), code="unknown-call")


class Call:
    """`tool` and `path` are those of the call around it, unless its own arguments give them.

    Models that must fill in every argument send null, false, zero or nothing for those that they
    do not mean. Such a dummy is never refused.
    """

    def __init__(self, arguments: Mapping[str, object], tool: str = "", path: str | None = None):
        self.arguments = arguments
        self._roles: dict[str, str] = {}  # of each key
        self._keys: dict[str, str] = {}  # the first that is no dummy, for each role
        values: dict[str, object] = {}
        for key, value in arguments.items():
            if value is not None:
                role = role_of(key)
                if role == "command" and not (isinstance(value, str) and value.isidentifier()):
                    role = "patch" if key == "command" else ""  # a shell's, which may hold one
                if role not in values or not values[role]:
                    self._keys[role], values[role] = key, value
                self._roles[key] = role
        self.get = values.get  # the value for a role, or None
        name, own_path = values.get("tool"), values.get("path")
        self.tool = name if isinstance(name, str) else tool
        self.path = (own_path.strip() if isinstance(own_path, str) else None) or path
        self.command = _command(values["command"]) if "command" in values else ""

    def key(self, role: str) -> str:
        """The name under which the call gives it, or nothing."""
        return self._keys.get(role, "")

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

    def refuse_unless_it_only_edits(self) -> None:
        """For the arguments around an edit in another format, such as a diff."""
        refuse_other_tool(f"{self.tool} {self.command}".strip())
        is_a_verb = self.command and self.key("command") != "type"  # that may be "bugfix", say
        if is_a_verb and not is_a_wrapper(self.command):
            raise PatchError(_OTHER_TOOL.format(clipped(self.command, 60)), code="unknown-call")
        self.refuse_others("path", "folder", "command")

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
