"""Code fences. One holds edits, a quotation, or, under a file's name, maybe that whole file."""

from __future__ import annotations

import re
from bisect import bisect_left

from ..._model import FilePatch
from ..._text import line_end, line_start
from .. import mentions, table, whole_file
from . import json_calls, tags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..reply import Reply

OPENING = r"^[ \t]*(?:`{3,}[^`\n]*|~{3,}[ \t]*(?:\w[^~\n]*)?\r?)$"

_CREATING = (
    r"(?i)(?:.*\. )?\W*(?:(?:and|then|next|now|also|finally|first|I'll|I will|we|let's),? )*"
    r"(?:(?:create|(?:add|here is|here's)(?= (?:an?|the) new)|new)"
    r"(?: an?| the)?(?: new)?(?: \w+)??(?: file)?(?: called| named| at)?[:,]?"
    r"|(?:save|put) (?:this|it|the following)(?: as| (?:in|to) a new file,?)) "
    r"[*`]*([^\s*`]+?)[*`]*(?: (?:with|containing|as follows)[\w ]*)?:\**"
)
# Looser words than those, which only make it likely that the fence under them is a file.
_OFFERING = r"(?i)\b(?:add|creat\w+|new|save|put|paste|write|goes|here(?: is|'s))\b"
_REPLACING = (
    r"(?i)\b(?:replace|rewrite|overwrite)(?: the| all| of| entire| whole| contents?| file)* "
)
_AN_EXAMPLE = (
    r"(?i)\b(?:examples?|usage|e\.g|to use|(?:try|test|run|use|verify|check) (?:it|this))\b"
)
_COMMENT = r"[ \t]*((?:#|//|<!--|/\*) .{1,300})\n"
_PHRASE = (
    r"(?i)(?:^|\s)(?:an?|the|in|of|for|from|with|to|is|and|your|see|run|example|sample|output) "
    r"|^(?:python3?|pytest|node|np[mx]|cat|(?:ba)?sh|go|cargo|ruby|git|make|gcc|java|\$) "
    r"|^(?-i:GET|POST|PUT|PATCH|DELETE) /"
)
_NO_FILE = r"(?:Node|Next|Vue|React)\.js|v?\d[\d.]*\.x|[\w.-]+\.(?:com|org|net|io)|e\.g|i\.e"
_DEEPEST, _MOST_INNER = 5, 2000  # of the fences inside a whole file
_SESSIONS = ("sh", "bash", "zsh", "shell", "console", "powershell", "cmd")
_CUT_OFF = "this file is cut off: its code fence is never closed"


class Fence:
    # The languages in which a tool call may be written. In the others it is a part of some code.
    OF_DATA = ("", "json", "jsonl", "jsonc", "xml", "text", "tool", "tool_call", *_SESSIONS)

    def __init__(self, found: re.Match[str]) -> None:
        line = found[0].strip()
        self.info = line.lstrip(line[0]).strip()
        self.marks = line[: len(line) - len(line.lstrip(line[0]))]
        self.indent = found[0][: len(found[0]) - len(found[0].lstrip())]
        self.language = re.split(r"[ :{]", self.info)[0].lower()
        self.text, self.start, self.end = (
            found.string,
            found.start(),
            line_end(found.string, found.end()),
        )
        self.count = 0  # of the reply's edits when it opened

    def closes(self, opening: Fence) -> bool:
        return not self.info and self.marks.startswith(opening.marks)


def read(reply: Reply, found: re.Match[str]) -> int:
    fence, opening, page = Fence(found), reply.fence, reply.page
    if opening and not fence.marks.startswith(opening.marks):
        return found.end()
    if opening and not fence.info and not _opens_after_a_stray(reply, fence):
        if opening.count == reply.count and opening.text is page.text:
            page.quotes.append((opening.start, fence.end, opening.language not in Fence.OF_DATA))
        reply.fence = None
        return found.end()
    if end := _whole_file(reply, fence):
        reply.fence = None
        return end
    is_stray = page.accounted == fence.start > 0 and not fence.info
    if not (is_stray and not page.text[fence.end : fence.end + 1].strip()):
        reply.fence, fence.count = fence, reply.count
    return found.end()


def finish(reply: Reply) -> None:
    """A fence that never closes means a reply that was cut off, unless the edit shows its end."""
    last, text = reply.edits.last, reply.page.text
    if reply.fence and last and reply.fence.count < reply.count:
        is_last = last.is_open_ended and not any(line.strip() for line, _ in reply.edits.prose)
        if is_last and not (last.hunks and last.hunks[-1].is_counted()):
            raise reply.error("the patch is cut off: its code fence is never closed", len(text))


def _all(reply: Reply) -> list[Fence]:
    notes = reply.page.notes
    if "fences" not in notes:
        notes["fences"] = [Fence(each) for each in re.finditer(OPENING, reply.page.text, re.M)]
    fences: list[Fence] = notes["fences"]
    return fences


def _index_after(reply: Reply, fence: Fence) -> int:
    return bisect_left(_all(reply), fence.end, key=lambda each: each.start)


def _opens_after_a_stray(reply: Reply, fence: Fence) -> bool:
    """Whether a bare fence under a file's name pairs better with those after it."""
    opening, text = reply.fence, reply.page.text
    if not opening or opening.info or not text[fence.end : line_end(text, fence.end)].strip():
        return False
    name, is_doubtful = _name(reply, fence)
    fences, index = _all(reply), _index_after(reply, fence)
    if is_doubtful or not (name and mentions.is_file_like(name) and index < len(fences)):
        return False
    is_set_apart = text.endswith("\n\n", 0, line_start(text, fence.start - 1))
    return fences[index].closes(fence) and (is_set_apart or (len(fences) - index) % 2 == 1)


def _name(reply: Reply, fence: Fence) -> tuple[str | None, bool]:
    """The file's name that stands over a fence, and whether only the tree can show it to be one."""
    if name := mentions.name_on_fence(fence.info):
        return name, False
    text, start = reply.page.text, fence.start
    above = text[max(reply.page.accounted, start - 600) : start].rstrip()
    line = above[line_start(above, len(above)) :].strip()
    if not line or re.fullmatch(OPENING, line) or line[0] + line[-1] == "<>":
        return tags.path_around(reply, "file"), False
    name = mentions.undecorated(line)
    if creating := re.fullmatch(_CREATING, line):
        name = creating[1]
        if not (mentions.is_file_like(name) or "file" in line) and name[:1].isupper():
            return None, False  # it is a part of some code, such as `Config.load`
    if not mentions.could_be_a_name(name) or re.search(r":\d", line):  # a line number marks a quote
        return None, False
    if " " in name:
        is_name = mentions.is_spaced_path(name) and not re.search(_PHRASE, name)
        return name, not (is_name and (f"`{name}`" in line or line[-1] != ":"))
    is_path = re.fullmatch(r"[^()<>=,;*|]*[^.()<>=,;*|]\.[A-Za-z]\w*", name)
    if re.fullmatch(_NO_FILE, name):
        return name, True
    is_bare = reply.format == "whole-file" and name == line and not name.istitle()
    return name, not (is_path or is_bare or mentions.is_file_like(name)) or "://" in name


def _name_nearby(reply: Reply, fence: Fence) -> str | None:
    """A name in the sentence over a fence of code, on the line over that, or in its first line."""
    if fence.language in Fence.OF_DATA:
        return None
    text, start = reply.page.text, fence.start
    above = text[max(reply.page.accounted, start - 600) : start].split("\n")
    lines = [line.strip() for line in above if line.strip()][-2:]
    if lines and re.search(_AN_EXAMPLE, lines[-1]):
        return None
    is_parted = len(lines) == 2 and not any(re.fullmatch(OPENING, line) for line in lines)
    comment = re.compile(_COMMENT).match(text, fence.end)
    for line in ([comment[1]] if comment else []) + (lines[:1] if is_parted else []):
        name = mentions.undecorated(line)
        if re.fullmatch(r"\w[\w./-]*", name) and mentions.is_file_like(name) and line[:2] != "- ":
            return None if re.fullmatch(_NO_FILE, name) or re.search(r":\d", line) else name
    sentence = "".join(lines[-1:])
    names = mentions.files_in(sentence)
    if len(names) != 1 or re.search(r"(?i):\d|\b(?:your|could|would|if)\b", sentence):
        return None
    return names[0] if re.search(_OFFERING, sentence) or _replaces(fence, names[0]) else None


def _replaces(fence: Fence, name: str) -> bool:
    above = fence.text[max(fence.start - 300, 0) : fence.start]
    return re.search(rf"{_REPLACING}[*`]*{re.escape(name)}[*`]*[\w ]*:\W*\Z", above) is not None


def _whole_file(reply: Reply, fence: Fence) -> int | None:
    """If the fence may hold a whole file, adds it, and returns the fence's end."""
    text, is_asked = reply.page.text, reply.format == "whole-file"
    name, is_doubtful = _name(reply, fence)
    is_alone = is_asked and not reply.edits.files and len(_all(reply)) == 2
    nearby = None if is_alone or (name and not is_doubtful) else _name_nearby(reply, fence)
    if name is None and nearby:
        name, is_doubtful = nearby, True
    if name is None and not is_alone:
        return None
    is_patch = (name or "").endswith((".diff", ".patch"))
    if fence.language in ("diff", "patch", "udiff") and not (is_patch and is_asked):
        return None
    fences, first = _all(reply), _index_after(reply, fence)
    # An edit before any other fence is what this fence is for.
    limit = fences[first].start if first < len(fences) else len(text)
    if is_asked:
        limit = line_end(text, fence.end)
    if _holds_edit(text, fence.end, limit) and not (is_patch and is_asked):
        return None
    if first < len(fences) and fences[first].info and not text[fence.end : limit].strip():
        return None
    if (
        is_doubtful
        and first < len(fences)
        and fences[first].info
        and fences[first].marks == fence.marks
    ):
        return None
    last = _closing(fences, first, fence)
    end = fences[last].start if last < len(fences) else len(text)
    content = text[fence.end : end]
    is_nested = last > first and (
        fences[first].marks != fence.marks or whole_file.is_markdown(name or "")
    )
    if last == len(fences) or (_holds_edit(text, limit, end) and not (is_nested or is_asked)):
        is_plain = fence.info or not _holds_edit(text, limit, len(text))
        if not is_doubtful and is_plain and text[fence.end : limit].strip():
            reply.add([_unclosed(name, text[fence.end : limit])], "whole-file", fence.start)
        elif not is_doubtful and is_asked:
            raise reply.error(_CUT_OFF, fence.start)
        return None
    if (not content.strip() and is_doubtful) or _is_session(fence, name or "", content):
        return None
    if fence.indent:
        content = re.sub(rf"(?m)^{fence.indent}", "", content)
    file = whole_file.entry(name, content.replace("\r\n", "\n"), is_sure=False)
    file.is_named_by_tree, file.nearby_path = is_doubtful, nearby
    file.may_replace = nearby is not None and _replaces(fence, nearby)
    if name and " " in name and not (is_asked or _stands_out(name, fence)):
        file.unsupported = whole_file.IN_BACKTICKS
    if whole_file.is_markdown(name or "") and _may_go_on(reply, fences, last, fence):
        file.unsupported = "cannot tell which fence ends this file; put a longer one around it"
    reply.add([file], "whole-file", fence.start)
    if is_nested or is_asked:  # what it holds is content, even if it looks like an edit
        reply.take(fence.start, fences[last].end)
        reply.edits.prose.append(("...", True))
        return fences[last].end
    if is_doubtful:
        return None
    reply.page.quotes.append((fence.start, fences[last].end, True))
    return fences[last].end


def _stands_out(name: str, fence: Fence) -> bool:
    """Whether several words over a fence are plainly one name."""
    above = fence.text[max(fence.start - 600, 0) : fence.start]
    if mentions.may_be_a_phrase(name, above):
        return False
    is_content = fence.language not in Fence.OF_DATA
    return is_content or f"`{name}`" in above or name[0].isupper() or "/" in name.split()[0]


def _unclosed(name: str | None, content: str) -> FilePatch:
    file = whole_file.entry(name, content, is_sure=False)
    file.unsupported = _CUT_OFF
    return file


def _holds_edit(text: str, start: int, end: int) -> bool:
    opening = table.openings().search(text, start, min(line_end(text, end) + 200, len(text)))
    return bool(opening and opening.start() < end) or json_calls.holds_call(text, start, end)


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


def _may_go_on(reply: Reply, fences: list[Fence], last: int, opening: Fence) -> bool:
    """In Markdown, what seems to close the file may open a block without a language in it."""
    text, closing, after = reply.page.text, fences[last], fences[last + 1 : last + 3]
    if (
        len(after) < 2
        or not after[0].closes(opening)
        or _holds_edit(text, closing.end, after[0].start)
    ):
        return False
    return bool(text[closing.end : line_end(text, closing.end)].strip())


def _is_session(fence: Fence, name: str, content: str) -> bool:
    """Whether a fence holds commands about the file, or their output, and so not the file."""
    base = name.rpartition("/")[2]
    if fence.language in ("console", "output", "traceback") or content.startswith("$ "):
        return True
    is_script = "." not in base[1:] or base.endswith((".sh", ".bash", ".zsh", ".ps1", ".bat"))
    if fence.language not in _SESSIONS or content.startswith("#!"):
        return False
    stem = re.escape(base if is_script else base.partition(".")[0])
    runs_it = re.search(rf"(?m)^[^#\n]*\b{stem}\b", content) is not None
    return runs_it or (not is_script and base.endswith((".py", ".js", ".ts", ".go", ".rs")))
