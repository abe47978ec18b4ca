"""A fence that may hold a whole file, as Aider asks for: the file's name stands over it."""

from __future__ import annotations

import re
from bisect import bisect_left

from ..._text import compiled, line_end, line_start
from .. import names
from ..doubts import NAMED, NEAR, WORD, whole_file
from ..marks import find_edit
from ..reply import Reply
from .fences import SHELLS, Fence

_FENCE = r"(?m)\n([ \t]*(?:```+[^`\n]*|~~~+[ \t]*(?:\w[^~\n]*)?\r?))$"
_COMMENT = r"[ \t]*((?:#|//|<!--|/\*) .{1,300})\n"
_PATH = r"[^()<>=,;*|]*[^.()<>=,;*|]\.[A-Za-z]\w*"
_NO_FILE = (
    r"(?:Node|Next|Vue|React)\.js|v?\d[\d.]*\.x|[\w.-]+\.(?:com|org|net|io)|\w\.\w\.?|.*://.*"
)
_CALL = (
    r"\s*[\[{\"](?s:.*?)(?:(?i:(?:old|new)_?(?:str|string|text)|file_text|edits|arguments|operation)"
    r"\\*\"\s*:|\*\*\* Begin Patch\\+[rn]|SEARCH\\+[rn]|(?:\\n|\")@@[ \\])"
)
_DEEPEST, _MOST_INNER = 5, 2000  # of the fences inside a whole file
_CUT_OFF = "this file is cut off: its code fence is never closed"


def read(reply: Reply, fence: Fence) -> int:
    """If the fence may hold a whole file, adds it. Returns its end if nothing in it is an edit."""
    text, is_asked = reply.page.text, reply.format == "whole-file"
    name, sureness = _name(reply, fence)
    if name is None and is_asked and not reply.entries and len(_all(reply)) == 2:
        sureness = NAMED  # the one text that the caller gave
    near = _names_near(reply, fence) if sureness != NAMED else []
    if not (sureness or near):
        return 0
    is_patch = is_asked and (name or "").endswith((".diff", ".patch"))
    if fence.language in ("diff", "patch", "udiff") and not is_patch:
        return 0
    fences, first = _all(reply), _index_after(reply, fence)
    following = fences[first] if first < len(fences) else None
    # An edit before any other fence is what this fence is for.
    limit = following.start if following else len(text)
    if _holds_edit(text, fence.end, line_end(text, fence.end) if is_asked else limit):
        if not is_patch:
            return 0
    if following and following.info:  # this one may be a stray
        is_alike = sureness != NAMED and following.marks == fence.marks
        if is_alike or not text[fence.end : limit].strip():
            return 0
    last = _closing(fences, first, fence)
    if last == len(fences):
        if sureness == NAMED and (fence.info or not _holds_edit(text, limit, len(text))):
            reply.refuse(_CUT_OFF, fence.start, "cut-off")
        return 0
    content, end = text[fence.end : fences[last].start], fences[last].end
    is_nested = last > first and (fences[first].marks != fence.marks or _is_markdown(name))
    if not (is_nested or is_asked) and _holds_edit(text, limit, fences[last].start):
        return 0
    if (sureness != NAMED and not content.strip()) or _is_session(fence, name or "", content):
        return 0
    if fence.indent:
        content = re.sub(rf"(?m)^{fence.indent}", "", content)
    entry = whole_file(name, content.replace("\r\n", "\n"), sureness or NEAR)
    entry.names = tuple(near)
    above, first_line = _line_above(reply, fence), content.partition("\n")[0]
    is_labelled = len(near) == 1 and f": {near[0]}" in first_line  # "// filepath: a.ts"
    entry.is_introduced = is_labelled or (
        len(near) == 1 and names.ends_in_colon(above) and near[0] in above
    )
    if _is_markdown(name) and _may_go_on(text, fences, last, fence):
        entry.guess.refuse("cannot tell which fence ends this file; put a longer one around it")
    reply.add(entry, fence.start)
    if is_nested or is_asked:  # what it holds is content, even if it looks like an edit
        reply.take(fence.start, end)
        reply.prose.append(("...\n", True))
    elif sureness == NAMED:
        reply.take_prose(fence.start)
        reply.take_prose(end, True, True)
    else:
        return 0
    return end


def opens_after_a_stray(reply: Reply, fence: Fence) -> bool:
    """Whether a bare fence under a file's name pairs better with those after it."""
    text = reply.page.text
    if not text[fence.end : line_end(text, fence.end)].strip():
        return False
    name, sureness = _name(reply, fence)
    fences, index = _all(reply), _index_after(reply, fence)
    if sureness != NAMED or not (name and names.is_file_like(name) and index < len(fences)):
        return False
    is_set_apart = text.endswith("\n\n", 0, line_start(text, fence.start - 1))
    return fences[index].closes(fence) and (is_set_apart or (len(fences) - index) % 2 == 1)


def _all(reply: Reply) -> list[Fence]:
    notes, text = reply.page.notes, reply.page.text
    if "fences" not in notes:
        lines = compiled(_FENCE).finditer("\n" + text)
        notes["fences"] = [
            Fence(each[1], each.start(), min(each.end(), len(text))) for each in lines
        ]
    fences: list[Fence] = notes["fences"]
    return fences


def _index_after(reply: Reply, fence: Fence) -> int:
    return bisect_left(_all(reply), fence.end, key=lambda each: each.start)


def _line_above(reply: Reply, fence: Fence, distance: int = 0) -> str:
    """Blank lines do not count, and another fence ends the search."""
    above = reply.page.text[max(reply.page.accounted, fence.start - 600) : fence.start]
    lines = [line.strip() for line in above.split("\n") if line.strip()][-1 - distance :]
    is_fenced = any(line.startswith(("```", "~~~")) for line in lines)
    return "" if is_fenced or len(lines) <= distance else lines[0]


def _name(reply: Reply, fence: Fence) -> tuple[str | None, str]:
    """The file's name that stands over a fence, and how sure it is to be one."""
    if name := names.name_on_fence(fence.info):
        return name, NAMED
    line = _line_above(reply, fence)
    if not line or line[0] + line[-1] == "<>":
        return None, ""
    name = names.undecorated(line)
    if not names.could_be_a_name(name) or re.search(r":\d", line):  # a line number marks a quote
        return None, ""
    if " " in name:
        is_name = names.is_spaced_path(name)
    else:
        is_bare = reply.format == "whole-file" and name == line and not name.istitle()
        is_name = bool(is_bare or re.fullmatch(_PATH, name) or names.is_file_like(name))
    is_doubtful = names.may_be_a_phrase(name, line) or re.fullmatch(_NO_FILE, name)
    return name, NAMED if is_name and not is_doubtful else WORD


def _names_near(reply: Reply, fence: Fence) -> list[str]:
    """Those in the fence's first line, alone two lines over it, or in the sentence over it."""
    sentence = _line_above(reply, fence)
    if fence.language in (*SHELLS, "text", "output") or re.search(r":\d", sentence):
        return []
    if not fence.language:  # it may hold anything, so only a name right at it counts
        return [name for name in names.files_in(sentence) if _ends_with(sentence, name)]
    comment = compiled(_COMMENT).match(reply.page.text, fence.end)
    for line in (comment[1] if comment else "", _line_above(reply, fence, 1)):
        name = names.undecorated(line)
        if names.files_in(name) == [name] and line[:2] != "- " and not re.search(r":\d", line):
            return [name]
    return names.files_in(sentence)


def _ends_with(sentence: str, name: str) -> bool:
    return sentence.rstrip("`*:\uff1a").endswith(name)


def _is_markdown(name: str | None) -> bool:
    return (name or "").lower().endswith((".md", ".mdx", ".markdown"))


def _holds_edit(text: str, start: int, end: int) -> bool:
    return bool(find_edit(text, start, end) or compiled(_CALL).match(text, start, end))


def _closing(fences: list[Fence], first: int, opening: Fence) -> int:
    """The index of the fence that closes `opening`. One with a language opens an inner block."""
    depth = 0
    for index in range(first, min(first + _MOST_INNER, len(fences))):
        each = fences[index]
        if each.marks.startswith(opening.marks) and len(each.indent) <= len(opening.indent) + 1:
            depth += 1 if each.info else -1
            if depth < 0:
                return index
            if depth > _DEEPEST:
                break
    return len(fences)


def _may_go_on(text: str, fences: list[Fence], last: int, opening: Fence) -> bool:
    """In Markdown, what seems to close the file may open a block without a language in it."""
    closing, after = fences[last], fences[last + 1 : last + 3]
    if len(after) < 2 or not after[0].closes(opening):
        return False
    is_glued = text[closing.end : line_end(text, closing.end)].strip()
    return bool(is_glued) and not _holds_edit(text, closing.end, after[0].start)


def _is_session(fence: Fence, name: str, content: str) -> bool:
    """Whether a fence holds commands about the file, or their output, and so not the file."""
    base = name.rpartition("/")[2]
    if fence.language in ("console", "output", "traceback") or content.startswith("$ "):
        return True
    is_script = "." not in base[1:] or base.endswith((".sh", ".bash", ".zsh", ".ps1", ".bat"))
    if fence.language not in SHELLS or content.startswith("#!"):
        return False
    stem = re.escape(base if is_script else base.partition(".")[0])
    runs_it = re.search(rf"(?m)^[^#\n]*\b{stem}\b", content) is not None
    return runs_it or (not is_script and base.endswith((".py", ".js", ".ts", ".go", ".rs")))
