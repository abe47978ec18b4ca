"""Which names a patch, or a journal, may use. Looks at no tree."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from .._errors import PatchError
from .._text import encode

WINDOWS = os.name == "nt"
OUR_PREFIX = ".purepatch-"  # begins the name of each journal and temporary file
JOURNAL = OUR_PREFIX + "journal"

# Windows reads "a:b" as a stream or a drive, drops the dots and spaces that end a name, and has
# its devices in every directory.
_SPECIAL_ON_WINDOWS = (
    r'(?i)[\x01-\x1f:*?"<>|]|[. ]\Z'
    r"|^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9\xb9\xb2\xb3]) *(\.|\Z)"
)
_RESERVED = r"\.purepatch-(journal|[0-9a-f]{12}-)"
_RESERVED_ON_WINDOWS = _RESERVED + r"|purepa~\d"  # its short form of such a name
_MAX_NAME, _MAX_COMPONENT = 4096, 255
# macOS's HFS+ ignores these characters in a name.
_IGNORED = dict.fromkeys(
    [*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF]
)


def is_ordinary(name: str) -> bool:
    """Whether a name, such as `src/app.py`, is so plain that `split` need not look at it."""
    bounded = f"/{name}/"
    is_plain = "/." not in bounded and "//" not in bounded and "~" not in name and "\0" not in name
    return is_plain and len(name) <= _MAX_COMPONENT and name.isascii() and not WINDOWS


def is_absolute(name: str) -> bool:
    return name[:1] == "/" or (WINDOWS and (name[:1] == "\\" or name[1:2] == ":"))


def with_single_slashes(absolute: str) -> str:
    r"""As in `/work/src/`. Windows puts `\\?\` before the target of a link, and that goes."""
    if WINDOWS and absolute.startswith("\\\\?\\"):
        absolute = absolute[7:] if absolute[4:8].upper() == "UNC\\" else absolute[4:]
    return re.sub(r"[/\\]+" if WINDOWS else "/+", "/", absolute + "/")


def split(name: str) -> list[str]:
    """The components of a relative name, `..` among them. Raises if one may not be used."""
    if len(name) > _MAX_NAME or "\0" in name:
        raise PatchError("the path is too long, or has a NUL character in it", code="bad-path")
    name = name.replace("\\", "/") if WINDOWS else name
    parts = [part for part in name.split("/") if part not in ("", ".")]
    for part in parts:
        if objection := _objection(part):
            raise PatchError(objection, code="bad-path")
    return parts


def _objection(part: str) -> str:
    visible = part.translate(_IGNORED).lower()
    if visible.rstrip(". ") in (".git", "git~1"):  # Windows reads ".git." and "git~1" as ".git"
        return "the path is inside .git, which is never patched"
    if "purepa" in visible and re.match(_RESERVED_ON_WINDOWS if WINDOWS else _RESERVED, visible):
        return "the name is kept for purepatch's journal and temporary files"
    is_special = WINDOWS and part != ".." and re.search(_SPECIAL_ON_WINDOWS, part)
    with suppress(UnicodeError):
        if not is_special and len(encode(part)) <= _MAX_COMPONENT:
            return ""
    return "the path has a name in it that no file can have"


def folded(path: str) -> str:
    """The same for all the spellings that some file system takes for one name."""
    if path.isascii():
        return path.lower()
    from unicodedata import normalize

    return normalize("NFD", normalize("NFD", path.translate(_IGNORED)).upper().casefold())


def as_prefix(folder: str) -> str:
    """What the paths in a directory start with: `src/` for `src`, and nothing for the root."""
    return folder + "/" if folder else ""


def folders_above(path: str) -> list[str]:
    """For `a/b/c`, they are `a` and `a/b`."""
    folders = []
    while path := path.rpartition("/")[0]:
        folders.append(path)
    return folders[::-1]
