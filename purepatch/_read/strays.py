"""What prose may not hold: a part of an edit, or a call in a notation that is not read.

Either would go unmade. This sees only text, and reports to `Reply`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._text import compiled
from .arguments import changes, only_reads
from .marks import END_OF_BLOCK, OLD_AND_NEW

Fault = tuple[int, str, str]  # an offset into the prose, the reason, and the code

_MARKERS = "'<<<<<<< SEARCH', '=======' and '>>>>>>> REPLACE'"
_OLD_OR_NEW = r"(?i:(?:old|new)_?(?:str|string|text)|file_text)"
_PATH = r"(?i:(?:(?:file|source|target|notebook|relative)_?)?path|file_?name|target_file)"

# Lines of an edit, each with why it is refused. They count in a fence of code too.
_LINES = {
    rf"^[ \t]*(?:{END_OF_BLOCK}|>{{7}}\r?$)": (
        f"this end marker closes no block; send all edits whole, with {_MARKERS} "
        "once each, at the start of a line"
    ),
    r"^[ \t]*(?i:<{5,} *(?:search\b|original\b|old\b|before\b|\r?$|\w*\Z)"
    r"|>{5,} *(?:replace|updated)\r?$)|^.{0,9}(?:&lt;){5} ?SEARCH": (
        f"this marker is misspelled, escaped or cut off; send all edits whole, with {_MARKERS}"
    ),
    r"^[ \t]*\*\*\* End Patch": (
        "this end marker closes no patch; send all edits whole, between one "
        "'*** Begin Patch' and one '*** End Patch', each at the start of a line"
    ),
    r"^[ \t]*\*\*\* Move to:": "this move belongs directly under '*** Update File: ', in the patch",
    r"^[ \t]*(?:```diff\r?\n(?:(?!```).*\n){0,50}?[-+ ]|\*\*\* [\d,]+ \*\*\*\*|--- [\d,]+ ----)"
    r"|^-(?!-| \S).*\n\+(?![-+])": (
        "this belongs to a diff whose start is missing; send all edits whole, "
        "with an @@ line before each hunk and inside any end marker"
    ),
    r"^--- .{1,300}?\+\+\+ .{1,300}?@@ -\d": (
        "this diff's header lines are glued together; end each in a newline"
    ),
    r"^\.\.\. //\S.*#\d+ (?:add|delete|move/|branch)": (
        "Perforce shows no diff of a file that is added, deleted or moved; make a unified diff"
    ),
}
# These count only outside code, which may have patches in its strings.
_PARTS = {
    r"<{5} SEARCH\\n(?:(?!SEARCH).)*>{5} REPLACE|\*\*\* Begin Patch\\+n\*\*\* "
    r"|\+\+\+ \S{1,300}\\n@@ ": "this edit is on one line, with \\n for its line breaks",
    rf"(?:[{{,]|^)\s*\\*[\"']{_OLD_OR_NEW}\\*[\"']\s*:": (
        "this call is not valid JSON, or is cut off; send it whole, with its strings escaped"
    ),
    OLD_AND_NEW: "these tags are in no call; send <path>, <search> and <replace> in one element",
}
# Prose starts with a dash or a plus too, but as a bullet, a flag or a number.
_CHANGED_LINE = r"^(?:\+(?![-=]{2})(?:[^\s\d+]|\s\s+\S|\t\S)|-(?:\t|    +)\S)"
_QUOTED_EDIT = (
    r"^(?:> ?)+(?:@@ [-.@]|--- .*\n(?:> ?)+\+\+\+ |\*\*\* (?:Begin Patch|\w+ File:)"
    r"|[-<]{5,} ?SEARCH)"
)
# Lines by which local runners set a model's reasoning apart, in place of tags.
_END_OF_A_DRAFT = (
    r"(?i)^(?:\[[\w /]{0,20}(?:think|thought|reason|final)[\w ]{0,20}\]$|\.\.\.done thinking"
    r"|assistantfinal)"
)
# The end of a quoted patch, as in `' | git -C d apply`.
_PIPED_ELSEWHERE = r"\A\s*['\"] *\|.{0,300}?(?:\bcd |\bgit -C |\bpatch .{0,80}(?:-d |--directory))"
# The first few characters of a tag, a call or a header, with nothing after them.
_CUT_OFF = (
    r"(?m)^(?:</?(?:[A-Za-z][^<>\n]*|<*)|\[?\s*\{\s*(?:\"[^\n]*)?|\*\*\* ?[\w ]*"
    r"|(?:--- a/|diff --git).*)\Z"
)
# An argument that names a file: in markup, a literal, labelled lines, YAML or a function call.
_PATH_ARGUMENT = (
    rf"(?m)(?:>|name=[\"']|<\w+=|[{{,] ?['\"]|\{{|\(\{{\s*|^[A-Z_]+: )"
    rf"{_PATH}(?:[\"']?[:<>]|[\"'][ >]|$)"
    rf"|^[ \t-]*{_PATH}: *\S+\n[ \t]*[a-z_]+:|<arg_key>{_OLD_OR_NEW}"
    rf"|(?:^|[>\[])(?:print\()?[\w.]+\(\s*(?:command=\S+\s*)?{_PATH}=[\"']"
)
# In a fence of code, only a text to replace tells a call from the code's own.
_CALL_IN_CODE = rf"(?m)^[ \t-]*(?:{_PATH}: *\S+\n\s*|[\w.]+\(\s*{_PATH}=.*,\s*){_OLD_OR_NEW}[:=]"
# A tool's name and then a file's, as in `remove("b.py")`, `['rm', 'b.py']` and "Action: rm_file".
_CALL_IN_A_LINE = (
    r"(?m)^(?=\[?([\w.]+\(|(?:\{|\[+[\"']\w+[\"']).{0,30})).{0,500}?[\"'][\w./-]+\.[A-Za-z]\w*[\"']"
)
_CALL_BY_LABEL = r"(?m)^\w+: ([a-z]+_\w+)\n(?:.*\n)??[\w ]+: \W?[\w./-]+\.\w+\W?$"
# A change of directory, which is the first or the second group.
CD = (
    r"(?m)(?:^[ \t]*(?:\$ |\S*> ?)?|(?:&&|[;(`]) *)(?:cd(?: /d)?|pushd|Set-Location) +"
    r"([\"'][^\"'\n]+|[^\s;&|)`]+)[\"']?"
    r"(?= *(?:$|[;&|)#`]))|\bgit -C (\S+) apply .*['\"]"
)
LOST_DIRECTORY = (
    "cannot tell which directory the edit's paths start from; leave out the change of directory, "
    "and give paths from the root"
)


def faults_in(
    prose: str, is_quoted: bool, is_code: bool, follows: str | None, may_be_cut: bool
) -> Iterator[Fault]:
    """`follows` is None before the first edit, and "unified" where a diff may go on."""
    parts = _LINES if is_code else _LINES | _PARTS
    rules = [(pattern, why, "malformed") for pattern, why in parts.items()]
    why = "this edit is quoted with '>', so it may not be meant; send all edits whole, and unquoted"
    rules.append((_QUOTED_EDIT, why, "unknown-markup"))
    if follows == "unified":
        why = "this line is in no hunk; give it an @@ header, and each line a prefix"
        rules.append((_CHANGED_LINE, why, "malformed"))
    if follows is not None and not is_quoted:
        why = "the edit above this line may be a draft; send only the edits to make"
        rules.append((_END_OF_A_DRAFT, why, "unknown-markup"))
    if follows is not None:
        rules.append((_PIPED_ELSEWHERE, LOST_DIRECTORY, "unclear-file"))
    for pattern, why, code in rules:
        if found := compiled(pattern, re.M).search(prose):
            yield found.start(), why, code
    if (at := _unknown_call(prose, is_quoted, is_code)) is not None:
        why = "this call is not valid JSON, nor in tags that are known; send it whole, as JSON"
        yield at, why, "unknown-call"
    if may_be_cut and (cut := compiled(_CUT_OFF).search(prose, max(len(prose) - 500, 0))):
        why = "the reply is cut off where another edit starts; send all edits whole"
        yield cut.start(), why, "cut-off"


def _unknown_call(prose: str, is_quoted: bool, is_code: bool) -> int | None:
    """Where a call names a file, unless its tool is known only to read."""
    for found in compiled(_CALL_IN_CODE if is_code else _PATH_ARGUMENT).finditer(prose):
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
