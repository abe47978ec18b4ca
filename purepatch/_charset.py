"""Keeps an edit from damaging a file that was read as UTF-8, and is plainly something else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from ._errors import PatchError
from ._hunk import Hunk
from ._limits import MIB

_UNDECODED = "[\udc80-\udcff]"  # how surrogateescape holds a byte that is not UTF-8
_DECODED = "[^\0-\x7f\udc80-\udcff]"
# The encodings in which an ASCII byte can be part of another character: for each family, the
# pattern of such a character, and of one that is a single byte.
_FAMILIES = (
    (rb"[\x81-\x9f\xe0-\xfc][\x40-\xfc]", rb"[\0-\x80\xa0-\xdf]"),  # Shift JIS
    (rb"[\x81-\xfe][\x30-\xfe]", rb"[\0-\x80]"),  # GBK, GB 18030, Big5, and the Korean ones
    (rb"\x1b\$\(?[@-Q][!-~]*\x1b\([BJ]", rb"[\0-\x7f]"),  # ISO-2022-JP, a run at a time
)


def refuse_damage(before: str, after: str, hunks: Sequence[Hunk]) -> None:
    """Raises if the hunks that made `after` mixed two encodings, or cut a character."""
    if before.isascii() or _is_utf_8(before):
        if "\x1b" in before and "\x1b$" in before:  # the first search is far quicker
            _refuse_cut(before, after, hunks)
        return
    _refuse_mixing(before, after)
    # A patch that has such bytes of its own was written in the file's encoding.
    if all(_is_utf_8(hunk.old + hunk.new) for hunk in hunks):
        _refuse_cut(before, after, hunks)


def _is_utf_8(text: str) -> bool:
    try:
        for start in range(0, len(text), MIB):  # encoding takes up to four bytes a character
            text[start : start + MIB].encode()
    except UnicodeEncodeError:
        return False
    return True


def _refuse_mixing(before: str, after: str) -> None:
    """A stray byte in a file of UTF-8 is no other encoding."""
    if not re.search(_UNDECODED, after):
        return
    undecoded, decoded = _count(_UNDECODED, before), _count(_DECODED, before)
    # The bytes of Shift JIS or GBK form a character of UTF-8 now and then.
    if _count(_DECODED, after) > decoded and undecoded > decoded:
        raise PatchError(
            "the file is not UTF-8, and the edit adds text that is not ASCII; "
            "write only ASCII, or have purepatch set to the file's encoding, such as cp1252",
            code="encoding",
        )


def _count(pattern: str, text: str) -> int:
    return re.subn(pattern, "", text)[1]  # unlike `findall`, this keeps no list


def _refuse_cut(before: str, after: str, hunks: Sequence[Hunk]) -> None:
    """In Shift JIS, U+8868 is the byte 0x95 and then a backslash, which an edit could match."""
    if any("\x1b" in hunk.old + hunk.new for hunk in hunks):
        return
    old, new = (Counter(_as_bytes(text).split(b"\n")) for text in (before, after))
    removed, added = list((old - new).elements()), b"\n".join((new - old).elements())
    sought = tuple({_as_bytes(hunk.old).partition(b"\n")[0] for hunk in hunks} - {b""})
    for wide, narrow in _FAMILIES:
        if not all(re.fullmatch(b"(?:%b|%b)*" % (narrow, wide), line) for line in removed):
            continue  # the file is not in an encoding of this family
        lines = b"\n".join(removed)
        characters = list(re.finditer(wide, lines))
        inside = [at for each in characters for at in range(each.start() + 1, each.end())]
        inside = [at for at in inside if lines[at] < 0x80]
        # An edit by regular expression quotes no text, but a cut leaves characters that are new.
        odd = wide + rb"|[\x80-\xff\x1b]"
        are_new = Counter(re.findall(odd, added)) - Counter(re.findall(odd, lines))
        if inside and (are_new or any(lines.startswith(sought, at) for at in inside)):
            raise PatchError(
                "the file is not UTF-8, and the edit may match part of a character; "
                "quote more of the line, or have purepatch set to its encoding, such as cp932",
                code="encoding",
            )


def _as_bytes(text: str) -> bytes:
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text).encode(errors="surrogateescape")
