"""The quick tests that clear nearly all new text of envelopes and placeholders."""

from __future__ import annotations

from .._text import compiled

PROSE = ("md", "mdx", "markdown", "rst", "txt", "adoc", "org", "qmd", "rmd", "mdc")


def _kind(byte: int) -> bytes:
    if chr(byte) in "\n\r.":
        return bytes([byte])
    if not 32 <= byte < 127 or chr(byte) in "\\<#":
        return b"!"  # worth a look wherever it stands
    return b"a" if chr(byte).isalpha() or chr(byte) in '_)]}"' else b"-"


_KINDS = b"".join(map(_kind, range(256)))
# In lower case: the start of an envelope's line, a remark with a telling word, or an odd character.
_ODD = (
    r"\n(?:[-+<>=*@:~\[(\\]|[ \t]*```| *\d+[ #|:\t\u2192\u2502]|diff --git"
    r"|[ \t]*(?:[^\w\s)}\]]|pass ).*?"
    r"(?:re(?:st|main)|existing|previous|o(?:riginal|ther|mit)|change|same|as (?:be|i)|不变|省略))"
)
_ODD_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u2026\u22ee\u22ef\uff5c]|[\u3002\u30fb]{3}"


def is_plain_code(text: str) -> bool:
    """Whether every line starts with a word or a closing bracket, and has nothing unusual."""
    kinds = text.encode(errors="surrogatepass").translate(_KINDS, b" \t")
    if 33 in kinds or kinds[:1] == b"-":  # 33 is "!", and a number is found sooner than bytes
        return False
    return kinds.find(b"\n-") < 0 and "..." not in text and "REPLACE" not in text


def is_odd(old: str, new: str) -> bool:
    """Whether a line that only `new` has may be an envelope or a placeholder."""
    if is_plain_code(new):
        return False
    fresh = "\n" + "\n".join(set(new.split("\n")).difference(old.split("\n")))
    if "..." in fresh or ". . ." in fresh or "</" in fresh or "|>" in fresh or "REPLACE" in fresh:
        return True
    if "\\n" in fresh and "\n" not in new.strip():
        return True
    return bool(compiled(_ODD).search(fresh.lower()) or compiled(_ODD_CHARACTER).search(fresh))
