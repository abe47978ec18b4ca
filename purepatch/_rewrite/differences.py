"""How lines that a hunk quotes differ from the file's, given that they have the same keys."""

from __future__ import annotations

from .._text import BOM, key_of

# What is forgiven: one bit for each of `_WORDS`, the mildest first.
ENDINGS, TRAILING, INDENT, BLANKS, TYPOGRAPHY, INSIDE = 1, 2, 4, 8, 16, 32
_WORDS = (
    *("line-endings", "trailing-whitespace", "indentation", "blank-lines", "typography"),
    "inside-line",
)
# The names of the repairs, for each combination of bits.
REPAIRS_FOR = [
    tuple(word for bit, word in enumerate(_WORDS) if forgiven >> bit & 1) for forgiven in range(64)
]


def differences(sent: str, found: str) -> int:
    """The bits for all that must be forgiven."""
    if sent == found:
        return 0
    forgiven = 0
    if BOM in (sent[:1], found[:1]):  # as invisible as a line ending
        forgiven, sent, found = ENDINGS, sent.removeprefix(BOM), found.removeprefix(BOM)
    if "\r" in sent or "\r" in found:
        # Their numbers of lines may differ, so it is the share of CRLF that is compared.
        if sent.count("\r\n") * found.count("\n") != found.count("\r\n") * sent.count("\n"):
            forgiven = ENDINGS
        sent, found = sent.replace("\r\n", "\n"), found.replace("\r\n", "\n")
    ours, theirs = sent.removesuffix("\n").split("\n"), found.removesuffix("\n").split("\n")
    if [*map(bool, map(key_of, ours))] != [*map(bool, map(key_of, theirs))]:
        forgiven |= BLANKS
        ours, theirs = [*filter(key_of, ours)], [*filter(key_of, theirs)]
    for our, their in zip(ours, theirs, strict=True):
        if our != their:
            our_indent, our_text, our_trail = _parts(our)
            indent, text, trail = _parts(their)
            forgiven |= INDENT if our_indent != indent else 0
            forgiven |= TYPOGRAPHY if our_text != text else 0
            forgiven |= TRAILING if our_trail != trail else 0
    return forgiven or ENDINGS  # only the final newline differs


def _parts(line: str) -> tuple[str, str, str]:
    """Its indentation, its text, and its trailing white space."""
    return line.partition(text) if (text := line.strip()) else ("", "", line)
