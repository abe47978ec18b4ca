"""What a log says of a commit. That is not the patch, and the entries after it are a new step."""

from __future__ import annotations

import re

from ..._text import line_end
from ..diff.extent import COMMIT, FOR_REVIEWERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..reply import Reply

OPENING = rf"^(?:{COMMIT}|{FOR_REVIEWERS}(?=[ \t]|[-\d]+: ))"

_END_OF_MESSAGE = r"\n(?!(?:Author|Commit|Date|Merge|Notes).*:|    |\r?\n)"


def read(reply: Reply, found: re.Match[str]) -> int:
    text, start = found.string, found.start()
    end = line_end(text, start)
    if text.startswith("commit ", start):
        message = re.compile(_END_OF_MESSAGE).search(text, start)
        end = message.end() if message else len(text)
    elif text.startswith(("Interdiff", "Range-diff"), start):  # git may put these after the patch
        notes = re.compile(r"\n(?![ \t\r\n]|[-\d]+: )").search(text, start)
        end = notes.end() if notes else len(text)
    reply.take(start, end)
    reply.edits.opens_batch = True
    return end
