"""A diff as it was printed for a terminal, with ANSI colour codes."""

from __future__ import annotations

import re

from ..reply import Reply

_CODE = r"\x1b\[[0-9;]*m"
_RESET = r"\x1b\[0?m"
_OPENING = rf"(?:{_CODE}){{1,3}}(?:diff |--- |\*\*\* |@@|commit |[0-9,]+[acd][0-9])"
_NO_CONTENT = rf"(?:{_CODE})+(?:commit |@@ )| .* \| +\d+ (?:\x1b\[\d*m|[-+])+$"  # or a diffstat
# Where git and diff put their codes. Any other may be the file's own, or mark changed words.
_COLOURING = (
    rf"^(?:{_CODE})+([-+]){_RESET}([ \t]*)(?:\x1b\[(?:1;)?3[1-6]m)?"
    rf"|^(?:{_RESET})?(?:\x1b\[1m|{_CODE}(?=[-+<>!\\*0-9]|diff )|(?={_CODE}$)|)"
    rf"|(?:{_RESET})?\x1b\[41m(\s+?){_RESET}|{_RESET}(?=\r?$)"
)


def read(reply: Reply, start: int) -> int:
    text = reply.page.text
    if not re.compile(_OPENING).match(text, start):
        return 0
    plain = "\n".join(map(_plain, text[start:].split("\n")))
    if "\x1b" in plain:
        raise reply.error("this diff has ANSI colour codes; make it with --no-color", start)
    reply.account_for(start, len(text))
    reply.page.fence = None
    reply.read_inside(plain, start, is_closed=reply.page.is_closed)
    return len(text)


def _plain(line: str) -> str:
    if "\x1b" not in line:
        return line
    if re.match(_NO_CONTENT, line):
        return re.sub(_CODE, "", line)
    return re.sub(_COLOURING, lambda found: "".join(found.groups("")), line)
