"""What prose may not hold: a part of an edit, or a call in a notation that is not read.

Either would go unmade. A change of directory in prose is noted here too.
"""

from __future__ import annotations

import re

from .._text import compiled
from .arguments import changes, only_reads
from .marks import COMMIT, END_OF_BLOCK, OLD_AND_NEW, format_at, starts_something_else
from .reply import Reply

_MARKERS = "'<<<<<<< SEARCH', '=======' and '>>>>>>> REPLACE'"
_QUOTED = "this edit is quoted with '>', so it may not be meant; send all edits whole, and unquoted"
_OLD_OR_NEW = r"(?i:(?:old|new)_?(?:str|string|text)|file_text)"
_PATH = r"(?i:(?:(?:file|source|target|notebook|relative)_?)?path|file_?name|target_file)"

# Patterns for whole lines, with the cause of each. They hold in a fence of code too.
_LINES = {
    rf"[ \t]*(?:{END_OF_BLOCK}|>{{7}}\r?$)": (
        f"this end marker closes no block; send all edits whole, with {_MARKERS} "
        "once each, at the start of a line"
    ),
    r"(?:> ?)+(?:@@ [-.@]|--- .*\n(?:> ?)+\+\+\+ |\*\*\* (?:Begin Patch|\w+ File:)"
    r"|[-<]{5,} ?SEARCH)": _QUOTED,
    r"[ \t]*(?i:<{5,} *(?:search\b|original\b|old\b|before\b|\r?$|\w*\Z)"
    r"|>{5,} *(?:replace|updated)\r?$)|.{0,9}(?:&lt;){5} ?SEARCH": (
        f"this marker is misspelled, escaped or cut off; send all edits whole, with {_MARKERS}"
    ),
    r"[ \t]*\*\*\* End Patch": (
        "this end marker closes no patch; send all edits whole, between one "
        "'*** Begin Patch' and one '*** End Patch', each at the start of a line"
    ),
    r"[ \t]*\*\*\* Move to:": "this move belongs directly under '*** Update File: ', in the patch",
    r"[ \t]*(?:```diff\r?\n(?:(?!```).*\n){0,50}?[-+ ]|\*\*\* [\d,]+ \*\*\*\*|--- [\d,]+ ----)"
    r"|-(?!-| \S).*\n\+(?![-+])": (
        "this belongs to a diff whose start is missing; send all edits whole, "
        "with an @@ line before each hunk and inside any end marker"
    ),
    r"--- .{1,300}?\+\+\+ .{1,300}?@@ -\d": (
        "this diff's header lines are glued together; end each in a newline"
    ),
    r"\.\.\. //\S.*#\d+ (?:add|delete|move/|branch)": (
        "Perforce shows no diff of a file that is added, deleted or moved; make a unified diff"
    ),
}
# Prose starts with a dash or a plus too, but as a bullet, a flag or a number.
_AFTER_A_DIFF = {
    r"\+(?![-=]{2})(?:[^\s\d+]|\s\s+\S|\t\S)|-(?:\t|    +)\S": (
        "this line is in no hunk; give it an @@ header, and each line a prefix"
    ),
}
# These may lie anywhere in a line. Code may hold them: it has patches in its strings.
_PARTS = {
    r"<{5} SEARCH\\n(?:(?!SEARCH).)*>{5} REPLACE|\*\*\* Begin Patch\\+n\*\*\* "
    r"|\+\+\+ \S{1,300}\\n@@ ": "this edit is on one line, with \\n for its line breaks",
    rf"(?:[{{,]|^)\s*\\*[\"']{_OLD_OR_NEW}\\*[\"']\s*:": (
        "this call is not valid JSON, or is cut off; send it whole, with its strings escaped"
    ),
    OLD_AND_NEW: "these tags are in no call; send <path>, <search> and <replace> in one element",
}
# The first few characters of a tag, a call or a header, with nothing after them.
_CUT_OFF = (
    r"(?m)^(?:</?(?:[A-Za-z][^<>\n]*|<*)|\[?\s*\{\s*(?:\"[^\n]*)?|\*\*\* ?[\w ]*"
    r"|(?:--- a/|diff --git).*)\Z"
)
# An argument that names a file: in markup, a literal, labelled lines, YAML or a function call.
_CALL = (
    rf"(?m)(?:>|name=[\"']|<\w+=|[{{,] ?['\"]|\{{|\(\{{\s*|^[A-Z_]+: )"
    rf"{_PATH}(?:[\"']?[:<>]|[\"'][ >]|$)"
    rf"|^[ \t-]*{_PATH}: *\S+\n[ \t]*[a-z_]+:|<arg_key>{_OLD_OR_NEW}"
    rf"|(?:^|[>\[])(?:print\()?[\w.]+\(\s*(?:command=\S+\s*)?{_PATH}=[\"']"
)
# In a fence of code, only a text to replace tells a call from the code's own.
_CALL_IN_CODE = rf"(?m)^[ \t-]*(?:{_PATH}: *\S+\n\s*|[\w.]+\(\s*{_PATH}=.*,\s*){_OLD_OR_NEW}[:=]"
# With no argument's name to go by: a tool's name, and then a file's. Group 1 is the tool.
_CALL_IN_A_LINE = r"(?m)^\[?(?:\{'\w+': ')?([\w.]+)(?:\(|', 'arg).{0,500}?[\"'][\w./-]+\.\w+[\"']"
_CALL_BY_LABEL = r"(?m)^\w+: ([a-z]+_\w+)\n(?:.*\n)??[\w ]+: \W?[\w./-]+\.\w+\W?$"
_UNKNOWN_CALL = "this call is not valid JSON, nor in tags that are known; send it whole, as JSON"
# Lines by which local runners set a model's reasoning apart, in place of tags.
_END_OF_A_DRAFT = (
    r"(?im)^(?:\[[\w /]{0,20}(?:think|thought|reason|final)[\w ]{0,20}\]$|\.\.\.done thinking"
    r"|assistantfinal)"
)
_MAY_BE_A_DRAFT = "the edit above this line may be a draft; send only the edits to make"
_ENDS_A_FILE = rf"\s*(?:```|~~~|</)|diff |Index: |Only in |-- \n|\S+\n+(?:@@|--- )|{COMMIT}"
_CD = (
    r"(?m)(?:^[ \t]*(?:\$ |\S*> ?)?|(?:&&|[;(`]) *)(?:cd(?: /d)?|pushd|Set-Location) +"
    r"([\"'][^\"'\n]+|[^\s;&|)`]+)[\"']?"
    r"(?= *(?:$|[;&|)#`]))|\bgit -C (\S+) apply .*['\"]"
)
_PIPED_ELSEWHERE = r"\s*['\"] *\|.{0,300}?(?:\bcd |\bgit -C |\bpatch .{0,80}(?:-d |--directory))"
_LOST_DIRECTORY = (
    "cannot tell which directory the edit's paths start from; leave out the change of directory, "
    "and give paths from the root"
)


def look_at(reply: Reply, prose: str, at: int, is_quoted: bool, is_code: bool) -> None:
    """Notes on the reply what `prose`, which begins at `at` on its page, may not hold."""
    if reply.fault:
        return
    follows_diff = reply.last and reply.last.format == "unified" and not reply.is_new_step
    lines = _LINES | _AFTER_A_DIFF if follows_diff else _LINES
    patterns = {f"^(?:{pattern})": why for pattern, why in lines.items()}
    faults: list[tuple[int, str, str | None]] = [
        (found.start(), why, "unknown-markup" if why is _QUOTED else None)
        for pattern, why in (patterns if is_code else patterns | _PARTS).items()
        if (found := compiled(pattern, re.M).search(prose))
    ]
    if (call := _unknown_call(prose, is_quoted, is_code)) is not None:
        faults.append((call, _UNKNOWN_CALL, "unknown-call"))
    if reply.count and not is_quoted and (mark := compiled(_END_OF_A_DRAFT).search(prose)):
        faults.append((mark.start(), _MAY_BE_A_DRAFT, "unknown-markup"))
    if reply.count and compiled(_PIPED_ELSEWHERE).match(prose):
        faults.append((0, _LOST_DIRECTORY, "unclear-file"))
    if reply.count and at + len(prose) == len(reply.page.text) and not reply.page.is_closed:
        if cut := compiled(_CUT_OFF).search(prose, max(len(prose) - 500, 0)):
            why = "the reply is cut off where another edit starts; send all edits whole"
            faults.append((cut.start(), why, "cut-off"))
    if faults:
        start, why, code = min(faults, key=lambda fault: fault[0])
        reply.refuse(why, at + start, code)
    if not is_code:
        note_moves(reply, prose, at, is_quoted)


def note_moves(reply: Reply, prose: str, at: int, is_quoted: bool) -> None:
    for move in compiled(_CD).finditer(prose):
        if is_quoted or move[0][0] == "`":  # it may be only for the commands beside it
            reply.quoted_folder = (move[1] or move[2]).lstrip("\"'")
        elif not reply.obstacle:
            reply.obstacle = reply.error(_LOST_DIRECTORY, at + move.start(), "unclear-file")


def _unknown_call(prose: str, is_quoted: bool, is_code: bool) -> int | None:
    """Where a call names a file, unless its tool is known only to read."""
    for found in compiled(_CALL_IN_CODE if is_code else _CALL).finditer(prose):
        before = prose[max(found.start() - 100, 0) : found.end()]
        if before.rpartition("\n")[2].count("`") % 2:  # a sentence quotes it
            continue
        tools = re.findall(r"(?m)(?:^|[>\"'=:\[.(]|: )([A-Za-z_]+)(?! [a-z]+ )\b", before)
        if any(map(changes, tools)) or not any(map(only_reads, tools)):
            return found.start()
    for pattern in (_CALL_BY_LABEL,) if is_quoted else (_CALL_BY_LABEL, _CALL_IN_A_LINE):
        for found in compiled(pattern).finditer(prose):
            if changes(found[1]) if is_code else not only_reads(found[1]):
                return found.start()
    return None


def look_after_new_file(reply: Reply, end: int) -> None:
    """Inside a fence, lines after a new file's last one may be more of it, whatever its counts."""
    text = reply.page.text
    line = compiled(r"(?m)^.*\S").search(text, end)
    if not line or text.endswith("\n-- \n", 0, end) or format_at(text, at := line.start()):
        return
    if not (compiled(_ENDS_A_FILE).match(text, at) or starts_something_else(text, at, "unified")):
        why = "this line follows a new file's last; start it with '+', or put it outside"
        raise reply.error(why, at)
