"""Tags in a reply. One opens a call, wraps an edit, or is markup that must hold none."""

from __future__ import annotations

import re

from ..._text import compiled
from .. import names
from ..arguments import Call, changes, only_reads, role_of, writes
from ..doubts import NEAR, whole_file
from ..marks import DRAFT_TAG, OLD_AND_NEW, find_edit, format_at
from ..reply import Reply
from . import drafts, records
from .elements import TAG, TEXTS, Element, Pairs, as_values, children, end_of_wrapper, value_of

_NEVER_CLOSED = "the reply is cut off: this <{}> is never closed; send all edits whole"
# A tag whose last word is one of these is a call, even with no arguments in tags.
_ORDERS = ("delete", "remove", "rename", "move", "bash", "shell")
# What shows that a <file> holds more than the file's text.
_MORE_THAN_TEXT = rf"(?m)^<(?:content>|file (?:path|name)=)|{OLD_AND_NEW}"
_FENCED = r"(?s)\s*(```+)\w*\n(.*\n)\1\s*"


def read(reply: Reply, start: int) -> int:
    page, text = reply.page, reply.page.text
    if compiled(DRAFT_TAG).match(text, start):
        return drafts.read(reply, start)
    if not (found := compiled(TAG).match(text, start)):
        return 0
    if "open tags" not in page.notes:
        page.notes["open tags"] = {}  # for each name: the elements, and how many edits came before
        closings = re.finditer(r"</([\w:.-]+)>", text)
        page.notes["last closings"] = {each[1]: each.start() for each in closings}
    element = Element(found)
    opened = page.notes["open tags"].setdefault(element.tag, [])
    if found[1]:
        _close(reply, element, opened)
    elif end := _call(reply, element):
        return end
    elif not (element.is_empty or (page.fence and page.fence.is_code)):
        opened.append((element, reply.count, page.fence))
        return _glued(reply, element) or element.end
    return element.end


def finish(reply: Reply) -> None:
    """Judges the tags that never closed. In a fence they may be a part that it quotes."""
    text = reply.page.text
    for opened in reply.page.notes.pop("open tags").values():
        for element, count, fence in opened:
            if fence or not (reply.count and _is_markup(text, element)):
                continue
            tag, around = element.tag, text[max(element.start - 99, 0) : element.end + 99]
            is_alone = text[element.start : element.end] in map(str.strip, around.split("\n"))
            if not drafts.is_a_wrapper(tag) and (not is_alone or tag in ("br", "hr")):
                continue
            if reply.count > count and not drafts.is_a_wrapper(tag):
                drafts.refuse_markup(reply, f"<{tag}>", element.start)
            elif not (reply.page.is_closed or tag == "s" or _is_a_label(reply, element)):
                raise reply.error(_NEVER_CLOSED.format(tag), element.start, "cut-off")


def _close(reply: Reply, closing: Element, opened: list[tuple[Element, int, object]]) -> None:
    tag, text = closing.tag, reply.page.text
    if not opened and reply.page.fence:
        return
    element, count, _ = opened.pop() if opened else (closing, 0, None)  # a prompt may open it
    if not _is_markup(text, element):
        return
    if element is closing and _leaves_doubt(reply, closing):
        reply.refuse(f"this </{tag}> closes nothing, so what it ends is in doubt", closing.start)
    elif reply.count > count and not (drafts.is_a_wrapper(tag) or _tool(text, element)):
        drafts.refuse_markup(reply, text[element.start : element.end], element.start)


def _leaves_doubt(reply: Reply, closing: Element) -> bool:
    """Whether a lone closing tag may end a text that was read short, or an unread call."""
    tag, page = closing.tag, reply.page
    if tag.endswith("parameter") or role_of(tag) in TEXTS:
        return reply.count > 0
    is_a_call = tag.endswith(("invoke", "function", "tool", "tool_use")) or _tool(
        page.text, closing
    )
    arguments = compiled(r"<\w").search(page.text, page.accounted, closing.start)
    return bool(is_a_call and arguments)


def _is_markup(text: str, element: Element) -> bool:
    """Whether it begins or ends its line, as a tag that prose speaks of does not."""
    before = text[max(element.start - 40, 0) : element.start].rstrip(" \t")[-1:]
    ends_line = text[element.end : element.end + 1] in "\r\n"
    return before in "\n>" or (ends_line and not before.isalnum())


def _is_a_label(reply: Reply, element: Element) -> bool:
    """Under a file's name, a lone tag may only announce the block after it."""
    above = reply.page.text[max(element.start - 400, 0) : element.start].rstrip()
    name = re.sub("</?file>", "", above.rpartition("\n")[2])
    is_a_block = reply.last is not None and reply.last.format != "unified"
    return bool(name) and is_a_block and names.Line(name, 0).is_a_name


def _may_close(reply: Reply, element: Element) -> bool:
    return bool(reply.page.notes["last closings"].get(element.tag, -1) > element.start)


def _tool(text: str, element: Element) -> str:
    """The tool that the tag calls, as `apply_diff` does and `rejected_patch` does not."""
    if "param" in element.tag or role_of(element.tag):
        return ""
    if element.tag == "tool_call" and (word := compiled(r"\w+").match(text, element.end)):
        return str(word[0])  # as GLM has it
    first, _, rest = element.tag.partition("_")
    is_verb = rest and (changes(first) or rest.startswith(("replace", "and_replace", "edit")))
    is_verb = is_verb or re.split("[-_]", element.tag)[-1] in _ORDERS
    return element.name if is_verb or element.name != element.tag else ""


def _call(reply: Reply, element: Element) -> int:
    """If the element is a call, or the first argument of one with no tag, reads it to its end."""
    page, text, tool = reply.page, reply.page.text, _tool(reply.page.text, element)
    is_markup = _is_markup(text, element)
    is_spoken_of = text[element.end : element.end + 1] in " .,:)" and not is_markup
    is_code = page.fence and page.fence.is_code and (not tool or "-" in element.tag)
    if is_code or (is_spoken_of and not element.is_empty):
        return 0
    if not (parts := _parts(reply, element, tool)):
        is_a_text = role_of(element.name) in TEXTS and "_" in element.name
        if is_markup and (is_a_text or (tool and not page.fence)):
            raise reply.error(_NEVER_CLOSED.format(element.tag), element.start, "cut-off")
        return 0
    pairs, body, end = parts
    # Where several files' names take turns with their edits, they are only names.
    is_a_list = not element.path and re.search(r"(?m)^\s*<(?:file|path)>", body)
    if not (tool or (_are_arguments(reply, element, pairs) and not is_a_list)):
        page.failures += end - element.start > 10_000
        return 0
    if tool and _has_arguments_left(body):
        why = "this call is cut off, has a wrong tag, or has text between its arguments"
        raise reply.error(f"{why}; send it whole", element.start, "cut-off")
    _read_call(reply, element, tool, pairs, body, end)
    return end


def _parts(reply: Reply, element: Element, tool: str) -> tuple[Pairs, str, int] | None:
    """Its attributes and children, the text after those, and its end; if it may be a whole call."""
    text, end = reply.page.text, element.end
    pairs = list(element.attributes.items())
    if element.is_empty:
        return pairs, "", end
    if not _may_close(reply, element) or reply.page.failures > records.MOST_FAILURES:
        return None
    if tool or element.path or compiled(r"\s*<\w").match(text, end):
        inner, end = children(text, end, element.tag)
        closing = re.compile(rf"\s*</{re.escape(element.tag)}>").match(text, end)
        closing = closing or end_of_wrapper(text, end, element.tag)
        return closing and (pairs + inner, value_of(text[end : closing.start()]), closing.end())
    if role_of(element.name) in ("path", "command", *TEXTS):
        pairs, end = children(text, element.start, "")
        if len(pairs) > 1 and any(role_of(key) in ("old", "content") for key, _ in pairs):
            return pairs, "", end
    return None


def _has_arguments_left(body: str) -> bool:
    """Whether it starts with a text that never closes, or has an element after its edit."""
    if records.holds_edit(body):
        return re.search(r"(?m)^(?:<.*)?</[\w:-]+>\s*\Z", body) is not None
    first = compiled(r"\s*" + TAG).match(body)
    return first is not None and role_of(Element(first).name) in TEXTS


def _are_arguments(reply: Reply, element: Element, pairs: Pairs) -> bool:
    """Whether an element that is no known tool's holds the arguments of one."""
    texts = [(role_of(key), value) for key, value in pairs if _is_a_text(key, value)]
    roles = {role for role, _ in texts}
    if reply.page.fence:  # it may be any XML
        has_edit = "content" in roles or any(records.holds_edit(value) for _, value in texts)
        return "old" in roles or ("path" in roles and (has_edit or element.tag == "file"))
    if "path" in roles or not _is_markup(reply.page.text, element):
        return "path" in roles
    if drafts.is_a_wrapper(element.tag):
        return bool(roles & {"old", "command", "tool"})
    words = (value for _, value in texts if " " not in value and "\n" not in value)
    return bool(roles & {"old", "command"}) or any(names.files_in(word[:2000]) for word in words)


def _read_call(
    reply: Reply, element: Element, tool: str, pairs: Pairs, body: str, end: int
) -> None:
    tag, start, has_edit = element.tag, element.start, records.holds_edit(body)
    own = Call({key: value for key, value in pairs if _is_a_text(key, value)})
    path, tool = own.path, tool or (tag if writes(tag) or only_reads(tag) else "")
    is_content = bool(body.strip()) and not has_edit
    has_elements = compiled(r"\s*<\w").match(reply.page.text, element.end)
    may_name = "_" not in tag and (is_content or role_of(tag) or drafts.is_a_wrapper(tag))
    if tag == "file" and is_content and not (has_elements or re.search(_MORE_THAN_TEXT, body)):
        fenced = re.fullmatch(_FENCED, body)
        pairs.append(("content", fenced[2] if fenced else body))
    elif path and len(pairs) == 1 and may_name and not (tool or has_edit or changes(tag)):
        reply.take(start, end)  # it gives a file's name, and may quote the file
        reply.prose.append((f"`{path}`\n", False))
        if is_content or (element.path and not element.is_empty):  # a new file may be empty
            entry = whole_file(path, body, NEAR)
            entry.names, entry.is_introduced = (path,), True
            reply.add(entry, start)
        return
    elif body.strip():
        pairs.append(("input", body))
    if not (tool or path):  # its sentences are no arguments
        pairs = [pair for pair in pairs if not _is_prose(*pair)]
    count, reply.is_new_step, called = reply.count, True, own.tool or tool
    records.read(reply, as_values(pairs), tool, True, start, end)
    if reply.count > count:
        if not (tool or path or role_of(tag) or drafts.is_a_wrapper(tag)):
            drafts.refuse_markup(reply, f"<{tag}>", start)
    elif path:
        reply.prose.append((f"({path})\n", False))  # a mention, and no name of what follows
    elif (changes(called) and not only_reads(called)) or (own.key("old") and own.key("new")):
        records.refuse_call(reply, called or tag, start)


def _is_a_text(key: str, value: str) -> bool:
    """As opposed to more elements."""
    return role_of(key) in TEXTS or not re.match(r"\s*<\w", value)


def _is_prose(key: str, value: str) -> bool:
    is_free = role_of(key) in ("", "remark") and " " in value and _is_a_text(key, value)
    return is_free and not records.holds_edit(value)


def _glued(reply: Reply, element: Element) -> int:
    """Reads an edit whose first or last line is shared with a tag, and returns its end."""
    text, start = reply.page.text, element.end
    head = text[start : start + 400]
    is_glued = format_at(head, 0) or re.match(r"\s*<!\[CDATA\[", head)
    edit = not re.match(r"\s*<[A-Za-z!][^<]", head) and find_edit(head, 0, 300)
    is_near = edit and f"</{element.tag}>" not in head[: edit.start()]
    if not ((is_glued or is_near) and _may_close(reply, element)):
        return 0
    closing = end_of_wrapper(text, start, element.tag)
    if closing is None or not (is_glued or closing[1] is None):
        return 0
    content = value_of(text[start : closing.start()]).removesuffix("\n") + "\n"
    reply.take(start, closing.start())
    reply.read_inside(content, start, is_closed=True, keeps_lines=False)
    return closing.start()
