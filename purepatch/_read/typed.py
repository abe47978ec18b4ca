"""Mends a name that was typed for a chat or for another system, so that no file is made of it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from .._errors import PatchError

_QUOTES = ("''", "<>", '""', "``", "\u201c\u201d", "\u2018\u2019")
_REMARK = r"<[|/]|[|]>|\.[A-Za-z]\w* (?!.*(?:/|\.\w+$))|\.\w+(?:[:,;\uff1a]$|\uff08)"
_ESCAPE = r"\\(?:[_*\[\]() ]|x[0-9a-f]{2})"  # of Markdown, or of systemd
_AS_TYPED = "give the path from the root, or start it with './' if that is really its name"


def is_odd(name: str) -> bool:
    """Whether a name may have been typed for a chat, a shell or Windows."""
    if name[0] in "~@'\"`*[\u201c\u2018" or not name[-1].isalnum():
        return True
    return "\\" in name or " " in name or name[1:3] == ":/"


def of_existing(name: str, is_file: Callable[[str], bool]) -> str:
    """The name as typed, unless only its plain form is a file's."""
    plain = _undecorated(name).removeprefix("@")
    readings = (name, re.sub(r"\\+", "/", plain), plain.replace("\\_", "_"))
    return next(filter(is_file, readings), name)


def of_new(name: str, exists: Callable[[str], bool]) -> str:
    """The name that was plainly meant. Raises if there is none."""
    if name.startswith("./") or exists(name):
        return name
    name = _undecorated(name)
    top, escape = re.split(r"[/\\]", name)[0], re.search(_ESCAPE, name)
    is_mention = name[0] == "@" and not exists(top)
    if re.search(_REMARK, name):
        why = "the name has a remark or markup in it"
    elif name[0] in "'\"`" or (name[-1] in "'\"`" and name.count(name[-1]) == 1):
        why = "the name has a stray quote"
    elif os.name != "nt" and re.match(r"[A-Za-z]:[/\\]|\\", name):
        why = "the name starts with a Windows drive or a backslash"
    elif name[0] == "~" and (top == "~" or (top != name and not exists(top))):
        why = "the name starts with '~', a home directory"
    elif is_mention and (top == "@" or not (top == name or exists(top[1:]))):
        why = "the '@' may be a chat's mark or a part of the name"
    elif escape and not exists(name[: escape.start()].replace("\\", "/")):
        why = "the backslash may be an escape or a separator"
    else:
        return re.sub(r"\\+", "/", name[1:] if is_mention else name)
    raise PatchError(f"{why}; {_AS_TYPED}", code="bad-path")


def _undecorated(name: str) -> str:
    """Without quotes, bold, a link's target, or a remark that it is new."""
    name = re.sub(r"(?i)(?<=\S) +\((?:new|new file|created)\)$", "", name)
    if marked := re.fullmatch(r"\[([^\]]+)\]\(\S+\)|\*\*(.+)\*\*", name):
        name = marked[1] or marked[2]
    return name[1:-1] if len(name) > 2 and name[0] + name[-1] in _QUOTES else name
