"""What tools print between diffs: a log's account of a commit, and the remarks of `diff -r`."""

from __future__ import annotations

from ..._text import clipped, compiled, line_end
from ..marks import COMMIT, FOR_REVIEWERS
from ..reply import Reply

_OPENING = rf"{COMMIT}|{FOR_REVIEWERS}(?=[ \t]|[-\d]+: )"
_END_OF_MESSAGE = r"\n(?!(?:Author|Commit|Date|Merge|Notes).*:|    |\r?\n)"
_MOST_WARNINGS = 100


def read(reply: Reply, start: int) -> int:
    text = reply.page.text
    end = line_end(text, start)
    if only := compiled(r"Only in (\S*[^\s:]|.*/.*): (.+)").match(text, start, end):
        why = "the diff only lists it, so it was not added or deleted; `diff -N` includes it"
        if len(reply.warnings) < _MOST_WARNINGS:
            reply.warnings += (f"{clipped(only[0].rstrip())}: {why}",)
        reply.account_for(start, end)
        return end
    if not compiled(_OPENING).match(text, start):
        return 0
    if text.startswith("commit ", start):
        message = compiled(_END_OF_MESSAGE).search(text, start)
        end = message.end() if message else len(text)
    elif text.startswith(("Interdiff", "Range-diff"), start):  # git may put these after the patch
        notes = compiled(r"\n(?![ \t\r\n]|[-\d]+: )").search(text, start)
        end = notes.end() if notes else len(text)
    reply.account_for(start, end)
    reply.is_new_step = True
    return end
