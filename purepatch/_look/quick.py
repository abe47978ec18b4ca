"""The quick tests that clear nearly all new text of envelopes and placeholders."""

from __future__ import annotations

from .._text import compiled

PROSE = ("md", "mdx", "markdown", "rst", "txt", "adoc", "org", "qmd", "rmd", "mdc")
ENVELOPE, PLACEHOLDER = 1, 2
_MANY = 200


def _kind(byte: int) -> int:
    if not (32 <= byte < 127 or byte in b"\n\r"):
        return 0
    is_code = chr(byte).isalpha() or byte in b'_)]}"'
    return byte if byte in b"\n\r." else ord("a" if is_code else "-")


# A line of code starts with a word, a string or a closing bracket. A comment or an envelope starts
# with a sign. The table shows whether there is such a line, and the pattern finds it.
_KINDS = bytes(map(_kind, range(256)))
_NOT_CODE = r"""\n(?![ \t]*(?:[A-Za-z_)}\]"\r\n]|'\S)).+"""
_ENVELOPE_LINE = (
    r"\n(?:[+<\[(\\]|[-=>*.~]{3}|@@|:start_line|diff --git|[ \t]*```| *L?\d+[ #|:\t\u2192\u2502])"
)
_ENVELOPE_PART = r"</|\|>|REPLACE|&\w+;|\]\]>|\\n|truncated|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\uff5c]"
# Every placeholder has an ellipsis, or one of a few words.
_PLACEHOLDER_WORDS = (
    *("rest of", "remain", "existing", "previous", "original", "other ", "omitted", "unchanged"),
    *("no change", "the same", "as before", "as is", "as it ", "as they ", "...", ". . ."),
)
_PLACEHOLDER_SIGNS = "[\u2026\u22ee\u22ef]|[\u3002\u30fb]{3}|不变|省略"


def doubts(old: str, new: str, can_lose_code: bool) -> int:
    """Whether the lines that only `new` has may hold an `ENVELOPE`, a `PLACEHOLDER`, or both."""
    kinds = new.encode("utf-8", "surrogatepass").translate(_KINDS, b" \t")
    if (  # one character is found far sooner than several, so it is sought first
        0 in kinds
        or kinds.find(b"...") >= 0
        or (">" in new and ("</" in new or "|>" in new or "]]>" in new))
        or ("&" in new and ("t;" in new or "&amp;" in new))
        or ("#" in new and "pass " in new)
        or ("\\" in new and "\n" not in new.strip())
        or "REPLACE" in new
        or new[:1] == "L"  # as in the gutter "L12: "
    ):
        fresh = "\n" + "\n".join(set(new.split("\n")).difference(old.split("\n")))
        found = ENVELOPE if compiled(_ENVELOPE_PART).search(fresh) else 0
    else:
        if kinds.find(b"\n-") < 0 and kinds[:1] != b"-":
            return 0
        if not (can_lose_code or compiled(_ENVELOPE_LINE).search("\n" + new)):
            return 0
        lines = compiled(_NOT_CODE).findall("\n" + new)
        if 0 < len(lines) < _MANY:  # or looking each one up would take long
            old = f"\n{old}\n"
            lines = [line for line in lines if line + "\n" not in old]
        if not lines:
            return 0
        fresh, found = "".join(lines), 0
    if compiled(_ENVELOPE_LINE).search(fresh):
        found = ENVELOPE
    return found | PLACEHOLDER if can_lose_code and may_leave_out(fresh) else found


def may_leave_out(lines: str) -> bool:
    lines = lines.lower()
    for word in _PLACEHOLDER_WORDS:  # several times as quick as one pattern
        if word in lines:
            return True
    return not lines.isascii() and compiled(_PLACEHOLDER_SIGNS).search(lines) is not None
