"""Keeps UTF-8 out of a file that is plainly in another encoding. Nothing is detected."""

from __future__ import annotations

import re
from contextlib import suppress

from ._errors import PatchError

_UNDECODED = "[\udc80-\udcff]"  # how surrogateescape holds a byte that is not UTF-8
_DECODED = "[^\0-\x7f\udc80-\udcff]"


def refuse_mixing(before: str, after: str) -> None:
    """Both texts were read as UTF-8. A stray byte in a file of UTF-8 is no other encoding."""
    with suppress(UnicodeEncodeError):  # far quicker than a search
        before.encode()
        return
    if not re.search(_UNDECODED, after):
        return
    undecoded, decoded, written = (
        re.subn(pattern, "", text)[1]
        for pattern, text in ((_UNDECODED, before), (_DECODED, before), (_DECODED, after))
    )
    # The bytes of Shift JIS or GBK form a character of UTF-8 now and then.
    if written > decoded and undecoded > decoded:
        raise PatchError(
            "the file is not UTF-8, and the edit adds text that is not ASCII; "
            "give the file's encoding, such as encoding='cp1252', or write only ASCII"
        )
