"""File names as diff headers write them."""

from __future__ import annotations

import re

from ..._text import decode

QUOTED = r'"(?:[^"\\]|\\.)*"'
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_STAMP = (
    r"(?<!\s)\s+"
    r"(?:\d{4}-\d\d-\d\d \d\d:\d\d|[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ \d\d:\d\d|\(revision ).*"
)
_EPOCH = (
    r"(?:(1970-01-01|Thu Jan +0?1)|1969-12-31|Wed Dec 31) (\d\d):(\d\d):00(?:\.0+)?"
    r"(?(1)(?: 1970)?|(?: 1969)?)(?: ([-+])(\d\d):?(\d\d))?\s*$"
)


def header_name(field: str) -> tuple[str | None, bool]:
    """The name after `---` or `+++`, and whether the header says that there is no such file."""
    name, _, stamp = field.partition("\t")
    if name[:1] == '"' and (quoted := re.match(QUOTED, field)):
        name, stamp = unquoted(quoted[0]), field[quoted.end() :]
    elif " " in name:
        if not stamp and (found := re.search(_STAMP, name)):
            name, stamp = name[: found.start()], found[0]
        name = name.strip(" ")
    if name in ("/dev/null", "a/dev/null", "b/dev/null"):  # models give it a prefix too
        return None, True
    return name, stamp.strip() in ("(nonexistent)", "(revision 0)") or _is_the_epoch(stamp)


def unquoted(name: str) -> str:
    """Decodes a C-style quoted name. Any other name is returned as it is."""
    if len(name) < 2 or name[0] != '"' or name[-1] != '"':
        return name

    def run(escapes: re.Match[str]) -> str:
        codes = re.findall(r"\\([0-3][0-7]{0,2}|.)", escapes[0])
        return decode(
            bytes(int(c, 8) if c[0] in "0123" else ord(_ESCAPES.get(c, c)) for c in codes)
        )

    return re.sub(r"(?:\\(?:[0-3][0-7]{0,2}|[ -~]))+", run, name[1:-1])


def _is_the_epoch(stamp: str) -> bool:
    if not (found := " 19" in " " + stamp.strip() and re.match(_EPOCH, stamp.strip())):
        return False
    minutes = int(found[2]) * 60 + int(found[3]) - (0 if found[1] else 24 * 60)
    return not found[4] or minutes == int(found[4] + "1") * (int(found[5]) * 60 + int(found[6]))
