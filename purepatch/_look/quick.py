"""The quick tests that clear nearly all new text of envelopes and placeholders."""

from __future__ import annotations

from itertools import filterfalse

from .._text import compiled

PROSE = ("md", "mdx", "markdown", "rst", "txt", "adoc", "org", "qmd", "rmd", "mdc")
ENVELOPE, PLACEHOLDER = 1, 2
_LONG = 2000  # characters; a longer text nearly always has some sign in its unchanged lines

_ENVELOPE_LINE = r"\n(?:[+<\[(\\]|[-=>*.~]{3}|@@|:start_line|[ \t]*```| *L?\d+[ #|:\t\u2192\u2502])"
# Every placeholder has an ellipsis, or is a comment with one of a few words.
_WORDS = (
    *("rest of", "remain", "existing", "previous", "original", "other ", "omitted", "unchanged"),
    *("no change", "the same", "as before", "as is", "as it ", "as they ", "as above"),
    *("unmodified", "untouched", "brevity", "code here", "body here"),
)
_BARE_WORDS = tuple(word.replace(" ", "") for word in _WORDS)
_NOT_IN_ASCII = "[\u2026\u22ee\u22ef]|[\u3002\u30fb]{3}|不变|省略"


def doubts(old: str, new: str, can_lose_code: bool) -> int:
    """Whether the lines that only `new` has may hold an `ENVELOPE`, a `PLACEHOLDER`, or both."""
    if len(new) < _LONG and not _signs_in(new, can_lose_code):  # which costs less than to split it
        return 0
    known = set(old.split("\n"))
    fresh = "\n".join(filterfalse(known.__contains__, new.split("\n")))
    return _signs_in(fresh, can_lose_code and may_leave_out(fresh))


def may_leave_out(text: str) -> bool:
    """Whether it has an ellipsis, or a word of a placeholder."""
    if "..." in text or ". . ." in text or _has_any(_WORDS, text.lower()):
        return True
    return not text.isascii() and compiled(_NOT_IN_ASCII).search(text) is not None


def _signs_in(text: str, can_lose_code: bool) -> int:
    # In lower case, without blanks, and with signs by kind: "  # Same as (1)" is "#sameas++_".
    bare = f"\n{text}".encode("utf-8", "surrogatepass").translate(_KINDS, b" \t").decode()
    has_dots = "..." in bare or (not text.isascii() and compiled(_NOT_IN_ASCII).search(text))
    has_signed_line = "\n+" in bare
    found = 0
    if (  # one character is found far sooner than several, so it is sought first
        "\0" in bare
        or ((has_signed_line or has_dots) and compiled(_ENVELOPE_LINE).search("\n" + text))
        or (">" in text and ("</" in text or "|>" in text or "]]>" in text or "\uff5c" in text))
        or ("&" in text and ("t;" in text or "&amp;" in text))
        or ("\\" in text and "\n" not in text.strip() and "\\n" in text)
        or ("R" in text and "REPLACE" in text)
        or (has_dots and "truncated" in text)
        or (text[:1] == "L" and text[1:2].isdigit())  # a viewer's line number, as in "L12: "
    ):
        found = ENVELOPE
    if not can_lose_code:
        return found
    if has_dots:
        return found | PLACEHOLDER
    if "#" in text and "pass#" in bare:  # a comment after the one statement that does nothing
        comments = bare
    elif has_signed_line or "\n#" in bare:
        comments = "".join(compiled(r"\n[#+].*").findall(bare))
    else:
        return found
    return found | PLACEHOLDER if _has_any(_BARE_WORDS, comments) else found


def _kind_of(byte: int) -> str:
    """What a line may be that starts with it: code, a comment ("#"), or an envelope too ("+")."""
    character = chr(byte)
    if byte > 127 or character in "#/;%!{',":
        return "#"
    if character.isalpha() or character in ".\n\r":
        return character.lower()
    if character in '_)]}"':
        return "_"
    return "+" if character.isprintable() else "\0"


_KINDS = "".join(map(_kind_of, range(256))).encode()


def _has_any(words: tuple[str, ...], text: str) -> bool:
    for word in words:  # noqa: SIM110 (this is several times as quick as `any` or a pattern)
        if word in text:
            return True
    return False
