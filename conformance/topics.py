"""Sorts the families of cases under a few headings, and says which hold well-formed input.

It goes by a family's name alone, which is all that a stored corpus or result is sure to have.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from functools import cache

OTHER = "Other cases"
# Each word is a family's name, with or without its format's prefix. The first match counts.
HEADINGS = {
    "Faultless edits": (
        "clean plain new-file several-files replace-all one-call several-edits in-sequence "
        "file-operations whole-replaced history history-backwards"
    ),
    "Files that have changed since the edit was written": (
        "drifted rotted history-drift removed-line-changed target-gone already-applied "
        "context-nowhere one-hunk-fails one-edit-fails"
    ),
    "Code that looks alike in several places": (
        "alike-* adversarial* two-targets twin-by-line anchor stacked-anchors cursor end-of-file"
    ),
    "Wrong line numbers, counts or order": (
        "counts-* wrong-lines no-numbers out-of-order idle-hunk lost-anchor many-faults "
        "trailing-header quotes-last-result"
    ),
    "Wrong indentation, spaces or blank lines": (
        "indent-* blanks-* bare-blanks trailing-space changes-flush blank-beside-change rewrapped "
        "formatter-spacing unprefixed-context space-after-sign context-sign-lost string-shifted"
    ),
    "Misquoted text": (
        "typography* *gutters combined entities over-escaped unicode-form comment-left-out"
    ),
    "Line endings and encodings": (
        "line-endings bom latin-1 other-encoding saved-on-windows unterminated-*"
    ),
    "Incomplete edits": (
        "cut-off placeholder wrapped-line plus-forgotten change-as-context half-renamed "
        "removed-and-kept *-left-out ellipsis-remark never-closed cut-at-a-line-end"
    ),
    "New text that would spoil the file": (
        "*-in-content splits-a-word joins-lines echoes-neighbours breaks-python "
        "addition-repeated added-already"
    ),
    "Edits inside a chat reply, a mail or a log": (
        "reply-* chat asides quotation prose-after mail-* heredoc coloured *-as-content "
        "shown-twice bare-cd named-in-prose argument-unmet *-beside"
    ),
    "Variants of a format": (
        "aider-markers cline roo elision fragment svn-hg no-first-marker single-file only-additions"
    ),
    "Odd or unsafe file names": "file-names *-name no-prefixes overwrite",
    "Renames, modes and git's other features": "git-*",
    "Single faults from bug reports, logs and testing": "field placement reading",
}
# The input follows its format to the letter, and quoted the file exactly when it was written.
# `unified-plain` is not here: its context is thinner than git apply accepts.
_WELL_FORMED = (
    "clean drifted history history-backwards git-* sr-plain v4a-plain str-plain one-call "
    "whole-replaced new-file replace-all file-operations removed-line-changed target-gone"
)
_FORMAT_PREFIX = re.compile(r"^(unified|sr|v4a|str|json|whole)-")


@cache
def heading_of(family: str) -> str:
    return next((heading for heading, words in HEADINGS.items() if _is_in(family, words)), OTHER)


@cache
def is_well_formed(family: str) -> bool:
    return _is_in(family, _WELL_FORMED)


def _is_in(family: str, words: str) -> bool:
    names = (family, _FORMAT_PREFIX.sub("", family))
    return any(fnmatchcase(name, word) for word in words.split() for name in names)
