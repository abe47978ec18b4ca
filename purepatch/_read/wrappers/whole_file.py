"""A fence that may hold a whole file, as Aider asks for: the file's name stands over it."""

from __future__ import annotations

import re
from bisect import bisect_left

from ..._text import compiled, line_end, line_start
from .. import names
from ..doubts import NAMED, NEAR, WORD, whole_file
from ..marks import find_edit
from ..reply import SHELLS, Fence, Reply

_FENCE = r"(?m)[ \t]*(?:```+[^`\n]*|~~~+[ \t]*(?:\w[^~\n]*)?\r?)$"
_COMMENT = r"[ \t]*((?:#|//|<!--|/\*) .{1,300})\n"
_WITH_A_SUFFIX = r"[^()<>=,;*|]*[^.()<>=,;*|]\.[A-Za-z]\w*"
_NO_FILE = (
    r"(?:Node|Next|Vue|React)\.js|v?\d[\d.]*\.x|[\w.-]+\.(?:com|org|net|io)|\w\.\w\.?|.*://.*"
)
# JSON that has the keys of a call, or a patch in a string.
_CALL = (
    r"\s*[\[{\"](?s:.*?)(?:(?i:(?:old|new)_?(?:str|string|text)|file_text|edits|arguments|operation)"
    r"\\*\"\s*:|\*\*\* Begin Patch\\+[rn]|SEARCH\\+[rn]|(?:\\n|\")@@[ \\])"
)
_DEEPEST, _MOST_INNER = 5, 2000  # of the fences inside a whole file


def read(reply: Reply, fence: Fence) -> int:
    """If the fence may hold a whole file, adds it. Returns its end if nothing in it is an edit."""
    text, is_asked, above = reply.page.text, reply.format == "whole-file", _above(reply, fence)
    name, sureness = _name(fence, above[-1], is_asked)
    if not name and is_asked and not reply.entries and len(_fences(reply)) == 2:
        sureness = NAMED  # it is for the one text that the caller gave
    is_named = sureness == NAMED
    near = [] if is_named else _names_near(text, fence, above)
    is_a_patch_file = is_asked and name.endswith((".diff", ".patch"))
    is_a_diff = fence.language in ("diff", "patch", "udiff")
    if not (sureness or near) or (is_a_diff and not is_a_patch_file):
        return 0
    later = _fences(reply, fence.end)
    next_fence = later[0].start if later else len(text)
    # An edit before any other fence is what this fence is for.
    limit = line_end(text, fence.end) if is_asked else next_fence
    if not is_a_patch_file and _holds_edit(text, fence.end, limit):
        return 0
    if later and later[0].info:  # the next one opens something, so this one may be a stray
        is_blank = not text[fence.end : next_fence].strip()
        if is_blank or (later[0].marks == fence.marks and not is_named):
            return 0
    if (last := _closing(later, fence)) is None:
        if is_named and (fence.info or not _holds_edit(text, next_fence, len(text))):
            why = "this file is cut off: its code fence is never closed"
            reply.refuse(why, fence.start, "cut-off")
        return 0
    content, end = text[fence.end : later[last].start], later[last].end
    is_markdown = name.lower().endswith((".md", ".mdx", ".markdown"))
    # Then even what looks like an edit in it is the file's content.
    is_all_content = is_asked or (last > 0 and (later[0].marks != fence.marks or is_markdown))
    if not is_all_content and _holds_edit(text, next_fence, later[last].start):
        return 0
    if not (is_named or content.strip()) or _is_a_shell_session(fence, name, content):
        return 0
    if fence.indent:
        content = re.sub(rf"(?m)^{fence.indent}", "", content)
    if "\r" in content:
        content = content.replace("\r\n", "\n")
    entry = whole_file(name or None, content, sureness or NEAR, names=tuple(near))
    if len(near) == 1:
        is_at_it = near[0] in above[-1] if fence.language else names.ends_in(above[-1], near[0])
        by_a_sentence = is_at_it and names.ends_in_colon(above[-1])
        by_a_comment = f": {near[0]}" in content.partition("\n")[0]  # as "// filepath: a.ts"
        entry.is_introduced = by_a_sentence or by_a_comment
    if is_markdown and _may_go_on(text, later[last:], fence):
        entry.guess.refuse("cannot tell which fence ends this file; put a longer one around it")
    reply.add(entry, fence.start)
    if is_all_content:
        reply.account_for(fence.start, end)
        reply.prose.append(("...\n", True))  # so that its name is taken for a quotation's
    elif is_named:
        reply.add_prose(fence.start)
        reply.add_prose(end, is_quoted=True, is_code=True)
    return end if is_all_content or is_named else 0


def opens_after_a_stray(reply: Reply, fence: Fence) -> bool:
    """Whether a bare fence under a file's name pairs better with those after it."""
    text, (name, sureness) = reply.page.text, _name(fence, _above(reply, fence)[-1], False)
    if sureness != NAMED or not text[fence.end : line_end(text, fence.end)].strip():
        return False
    later = _fences(reply, fence.end)
    is_paired = text.endswith("\n\n", 0, line_start(text, fence.start - 1)) or len(later) % 2 == 1
    return bool(later) and later[0].closes(fence) and is_paired and names.is_file_like(name)


def _fences(reply: Reply, start: int = 0) -> list[Fence]:
    """Those of the page from `start` on, as many as could matter."""
    notes, text = reply.page.notes, reply.page.text
    if "fences" not in notes:
        notes["fences"] = []
        for mark in "`~":  # one character is found far sooner than a pattern
            end = 0
            while (at := text.find(mark, end)) >= 0:
                first, end = line_start(text, at), line_end(text, at)
                if text.startswith(mark * 3, at) and compiled(_FENCE).match(text, first, end):
                    notes["fences"].append(Fence(text, first, end))
        notes["fences"].sort(key=lambda each: each.start)
    fences: list[Fence] = notes["fences"]
    first = bisect_left(fences, start, key=lambda each: each.start)
    return fences[first : first + _MOST_INNER]


def _above(reply: Reply, fence: Fence) -> list[str]:
    """The two lines over a fence. Blank lines do not count, and another fence ends the search."""
    above = reply.page.text[max(reply.page.accounted, fence.start - 600) : fence.start]
    lines = compiled(r"(?m)^[ \t]*(?:```|~~~).*").split(above)[-1].split("\n")
    return ["", "", *filter(None, map(str.strip, lines))][-2:]


def _name(fence: Fence, line: str, is_asked: bool) -> tuple[str, str]:
    """The file's name on a fence or on the line over it, and how sure it is to be one."""
    if name := names.name_on_fence(fence.info):
        return name, NAMED
    name = names.undecorated(line)
    if not names.could_be_a_name(name) or compiled(r":\d|^<.*>$").search(line):  # "a.py:2" quotes
        return "", ""
    if " " in name:
        is_name = names.is_spaced_path(name)
    else:
        is_bare = is_asked and name == line and not name.istitle()
        is_name = bool(is_bare or re.fullmatch(_WITH_A_SUFFIX, name) or names.is_file_like(name))
    is_doubtful = names.may_be_a_phrase(name, line) or compiled(_NO_FILE).fullmatch(name)
    return name, NAMED if is_name and not is_doubtful else WORD


def _names_near(text: str, fence: Fence, above: list[str]) -> list[str]:
    """Those in the fence's first line, alone two lines over it, or in the sentence over it."""
    farther, sentence = above
    if fence.language in (*SHELLS, "text", "output") or re.search(r":\d", sentence):
        return []
    if not fence.language:  # it may hold anything, so the sentence must lead up to it
        leads_up = names.ends_in_colon(sentence)
        return [x for x in names.files_in(sentence) if leads_up or names.ends_in(sentence, x)]
    comment = compiled(_COMMENT).match(text, fence.end)
    for line in (comment[1] if comment else "", farther):
        name = names.undecorated(line)
        if names.files_in(name) == [name] and not re.search(r"^- |:\d", line):
            return [name]
    return names.files_in(sentence)


def _holds_edit(text: str, start: int, end: int) -> bool:
    return bool(find_edit(text, start, end) or compiled(_CALL).match(text, start, end))


def _closing(fences: list[Fence], opening: Fence) -> int | None:
    """The index of the fence that closes `opening`. One with a language opens an inner block."""
    depth = 0
    for index, each in enumerate(fences):
        if each.marks.startswith(opening.marks) and len(each.indent) <= len(opening.indent) + 1:
            depth += 1 if each.info else -1
            if not 0 <= depth <= _DEEPEST:
                return index if depth < 0 else None
    return None


def _may_go_on(text: str, fences: list[Fence], opening: Fence) -> bool:
    """In Markdown, the first of `fences` may not close the file, but open a block in it."""
    if len(fences) < 3 or not fences[1].closes(opening):
        return False
    start = fences[0].end
    has_text_below = text[start : line_end(text, start)].strip()
    return bool(has_text_below) and not _holds_edit(text, start, fences[1].start)


def _is_a_shell_session(fence: Fence, name: str, content: str) -> bool:
    """Whether a fence holds commands about the file, or their output, and so not the file."""
    if fence.language in ("console", "output", "traceback") or content.startswith("$ "):
        return True
    if fence.language not in SHELLS or content.startswith("#!"):
        return False
    base = name.rpartition("/")[2]
    is_script = "." not in base[1:] or base.endswith((".sh", ".bash", ".zsh", ".ps1", ".bat"))
    stem = re.escape(base if is_script else base.partition(".")[0])
    runs_it = re.search(rf"(?m)^[^#\n]*\b{stem}\b", content) is not None
    return runs_it or base.endswith((".py", ".js", ".ts", ".go", ".rs"))
