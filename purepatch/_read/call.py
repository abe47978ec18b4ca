"""A tool call, whether it came as JSON or as tags."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._errors import PatchError

PATHS = ("path", "file_path", "filepath", "filename", "file_name", "target_file", "file")


def plain(key: str) -> str:
    """One spelling for `old_string`, `oldString` and `old-string`."""
    return key.lower().replace("_", "").replace("-", "")


class Call:
    """`tool` and `path` are those of the call around it, unless its own arguments give them."""

    def __init__(self, arguments: Mapping[str, object], tool: str = "", path: str | None = None):
        self.arguments = {plain(key): value for key, value in arguments.items()}
        self.tool = tool
        self.path = path
        for key in PATHS:
            if isinstance(name := self.arguments.get(plain(key)), str) and name.strip():
                self.path = name.strip()
                break

    @property
    def command(self) -> str:
        """Which of its operations a tool with several is asked for."""
        command = self.arguments.get("command")
        return command if isinstance(command, str) and command.isidentifier() else ""

    def text(self, keys: Sequence[str]) -> str | None:
        """The argument that has one of these names. Models fill unused ones with dummies."""
        given = {}
        for key in keys:
            if (value := self.arguments.get(plain(key))) is not None:
                if not isinstance(value, str):
                    raise PatchError(f"{key} must be a string")
                given[value] = key
        if len(given.keys() - {""}) > 1:
            raise PatchError(f"{' and '.join(given.values())} differ; give only one of them")
        return max(given, default=None)

    def flag(self, key: str) -> bool:
        value = self.arguments.get(plain(key))
        word = str(value).strip().lower()
        if value is not None and word not in ("true", "false", "1", "0", ""):
            raise PatchError(f"{key} must be true or false")
        return word in ("true", "1")
