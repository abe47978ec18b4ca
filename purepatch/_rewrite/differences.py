"""How lines that a hunk quotes differ from the file's, given that they have the same keys."""

from __future__ import annotations

from .._text import BOM, fold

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
    if sent == found:
        return 0
    forgiven = 0
    if BOM in sent or BOM in found:
        forgiven |= ENDINGS * (BOM in (sent[0], found[0]))
        sent, found = sent.removeprefix(BOM), found.removeprefix(BOM)
    if "\r" in sent or "\r" in found:
        is_alike = sent.count("\r\n") * found.count("\n") == found.count("\r\n") * sent.count("\n")
        forgiven |= 0 if is_alike else ENDINGS
        sent, found = sent.replace("\r\n", "\n"), found.replace("\r\n", "\n")
    ours, theirs = sent.removesuffix("\n").split("\n"), found.removesuffix("\n").split("\n")
    our_words, their_words = [*map(str.strip, ours)], [*map(str.strip, theirs)]
    if our_words != their_words:
        if [*map(_is_filled, ours)] != [*map(_is_filled, theirs)]:
            forgiven |= BLANKS
            ours, theirs = [*filter(_is_filled, ours)], [*filter(_is_filled, theirs)]
        our_words, their_words = [*map(str.strip, ours)], [*map(str.strip, theirs)]
        forgiven |= TYPOGRAPHY * (our_words != their_words)
    for our, their, our_word, their_word in zip(ours, theirs, our_words, their_words, strict=True):
        if our != their:
            indent, _, trail = our.partition(our_word) if our_word else ("", "", our)
            real_indent, _, real_trail = (
                their.partition(their_word) if their_word else ("", "", their)
            )
            forgiven |= INDENT * (indent != real_indent) | TRAILING * (trail != real_trail)
    return forgiven or ENDINGS  # only the final newline differs


def _is_filled(line: str) -> bool:
    return bool(fold(line).strip())
