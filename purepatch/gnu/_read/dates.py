"""The dates that follow a header's names."""

from __future__ import annotations

import re

SECOND = 10**9
HOUR = 3600 * SECOND

_STAMP = r"(.*?)(\.\d+)? ?([-+]\d\d:?\d\d|UTC|GMT|Z)?"
_LAYOUTS = (
    *("%Y-%m-%d %H:%M:%S", "%a %b %d %H:%M:%S %Y", "%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H:%M:%S"),
    *("%d %b %Y %H:%M:%S", "%a, %d %b %Y %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d"),
)


def time_of(stamp: str, zone: int | None) -> int | None:
    """A header's time, in nanoseconds since the epoch.

    `zone` is the offset in seconds for a time that states none, or None for local time.
    """
    from datetime import datetime, timedelta, timezone

    found = re.fullmatch(_STAMP, _plain(stamp))
    assert found
    text, fraction, offset = found.groups("")
    text = re.sub(r"\b0(?=\d\d\b)", "", text)  # `strptime` takes no day of three digits
    if offset[1:2].isdigit() and re.search(r" \d{4}$", text):
        return None  # GNU patch cannot read an offset after the year, which Mercurial writes
    for layout in _LAYOUTS:
        try:
            if offset:
                time = datetime.strptime(
                    text + ("Z" if offset.isalpha() else offset), layout + "%z"
                )
            else:
                time = datetime.strptime(text, layout)
                time = time if zone is None else time.replace(tzinfo=timezone(timedelta(0, zone)))
            return round(time.timestamp()) * SECOND + int(fraction[1:10].ljust(9, "0"))
        except (ValueError, OverflowError):
            continue
    return None


def passes_for_date(stamp: str) -> bool:
    """GNU patch takes a blank for today. It reads more forms than we do, so a day is enough."""
    if not (text := _plain(stamp)):
        return bool(stamp)
    return any(time_of(part, 0) is not None for part in (text, re.split("[ T]", text)[0]))


def _plain(stamp: str) -> str:
    """Without what GNU patch passes over: remarks in parentheses, and spare dashes and spaces."""
    text = re.sub(r"\([^()]*\)", " ", " ".join(stamp.split())[:100])
    return re.sub(r"-[- ]+", "-", " ".join(text.split()))
