"""Reads git's extended header: quoted names, modes, renames, copies and binary payloads."""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._model import FilePatch, GitHeader, Naming
from ..._text import decode, line_end
from .unified import is_made_up

QUOTED = r'"(?:[^"\\]|\\.)*"'
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
FIELD = re.compile(
    r"(old mode|new mode|deleted file mode|new file mode|(?:copy|rename) (?:from|to)"
    r"|rename old|rename new|(?:dis)?similarity index|index) (.*)(?:\n|\Z)"
)
_MOVES = (("rename from", "rename to"), ("rename old", "rename new"), ("copy from", "copy to"))
_PAYLOAD = r"(?:literal|delta) \d+\n"
_QUOTED_PAIRS = (rf'({QUOTED}) ({QUOTED}|[^"]+)', rf'([^"]+) ({QUOTED})')
_SUBMODULE = 0o160000
NO_SUBMODULES = "submodule entries are not supported; update the submodule with git"
NO_CONTENT = "the patch says only that binary files differ; make it with `git diff --binary`"


def read_header(text: str, start: int) -> tuple[FilePatch, int]:
    """The entry that the `diff --git` line at `start` opens, as yet without hunks."""
    position, fields = line_end(text, start), {}
    both = text[start + len("diff --git ") : position].rstrip("\n")
    while found := FIELD.match(text, position):
        fields[found[1]], position = found[2], found.end()
    old, new = _names(both)
    file = FilePatch(old, new, [])
    has_prefix = old != new and "/" in old and "/" in new
    for keys in _MOVES:
        if len(names := [unquoted(fields[key]) for key in keys if key in fields]) == 1:
            raise unreadable(f"'{keys[0]}' and '{keys[1]}' must come together", text, start)
        if names:  # they have no prefix, and get the usual ones so that one level strips all
            file.move, has_prefix = keys[0].split()[0], old != names[0]
            prefixed = [f"a/{names[0]}", f"b/{names[1]}"]
            file.old_path, file.new_path = prefixed if has_prefix else names
    if "new file mode" in fields:
        file.creates, file.old_path = True, None
    elif "deleted file mode" in fields:
        file.deletes, file.new_path = True, None
    try:
        file.git = _facts(fields)
    except ValueError:
        raise unreadable("a file mode in this header is not an octal number", text, start) from None
    if _SUBMODULE in (file.git.old_mode, file.git.new_mode):
        file.refuse(NO_SUBMODULES)
    # Git quotes a name with a backslash in it, and a model seldom makes up an `index` line.
    hashes = "".join(file.git.hashes or ())
    is_like_git = bool(hashes or file.move) and ('"' in both or "\\" not in both)
    file.naming = Naming().but(depth=int(has_prefix), is_exact=is_like_git or '"' in both)
    file.is_from_git = is_like_git and not (hashes.strip("0123456789abcdef,") or is_made_up(hashes))
    if text.startswith("GIT binary patch\n", position):
        position = read_payloads(file, text, line_end(text, position))
    return file, position


def unquoted(name: str) -> str:
    """Decodes a name in C's quotes, whose octal escapes are bytes. Any other stays as it is."""
    if len(name) < 2 or name[0] != '"' or name[-1] != '"':
        return name

    def decoded(escapes: re.Match[str]) -> str:
        codes = re.findall(r"\\([0-3][0-7]{0,2}|.)", escapes[0])
        values = (int(x, 8) if x[0] in "0123" else ord(_ESCAPES.get(x, x)) for x in codes)
        return decode(bytes(values))

    return re.sub(r"(?:\\(?:[0-3][0-7]{0,2}|[ -~]))+", decoded, name[1:-1])


def _names(both: str) -> tuple[str, str]:
    for shape in _QUOTED_PAIRS if '"' in both else ():
        if found := re.fullmatch(shape, both):
            return unquoted(found[1]), unquoted(found[2])
    # Unless the file moves, the names are equally long, so spaces in them do no harm.
    middle = len(both) // 2
    old, new = both[:middle], both[middle + 1 :]
    if both[middle : middle + 1] == " " and old.partition("/")[2] == new.partition("/")[2]:
        return old, new
    old, gap, new = both.partition(" b/" if " b/" in both else " ")
    return old, gap[1:] + new


def _facts(fields: dict[str, str]) -> GitHeader:
    hashes, _, unchanged = fields.get("index", "").partition(" ")
    old_hash, _, new_hash = hashes.partition("..")
    old = fields.get("old mode") or fields.get("deleted file mode") or unchanged
    new = fields.get("new mode") or fields.get("new file mode") or unchanged
    facts = GitHeader()
    facts.old_mode, facts.new_mode = (int(mode, 8) if mode.strip() else None for mode in (old, new))
    facts.hashes = (old_hash, new_hash) if new_hash else None
    return facts


def read_payloads(file: FilePatch, text: str, position: int) -> int:
    """Gives the entry its binary data, forward and backward, and returns where that ends."""
    payloads: list[str] = []
    while len(payloads) < 2 and re.compile(_PAYLOAD).match(text, position):
        end = text.find("\n\n", position)
        end = len(text) if end < 0 else end + 2
        payloads.append(text[position:end].rstrip("\n"))
        position = end
    if not payloads:
        raise unreadable("the binary patch has no 'literal' or 'delta' data", text, position)
    file.git = file.git.but(binary=(*payloads, "")[:2])
    return position
