"""Tags in a reply. One opens a call, wraps an edit, or is markup that must hold none."""

from __future__ import annotations

import re

from ..._text import compiled, line_end, line_start
from .. import names
from ..arguments import Call, changes, only_reads, role_of, writes
from ..doubts import NEAR, whole_file
from ..marks import DRAFT_TAG, find_edit, format_at
from ..reply import Reply
from . import drafts, records
from .elements import TAG, TEXTS, Element, Pairs, children, end_of_wrapper, grouped, value_of

_NEVER_CLOSED = "the reply is cut off: this <{}> is never closed; send all edits whole"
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
            tag, line = element.tag, line_start(text, element.start)
            is_alone = (
                text[line : line_end(text, line)].strip() == text[element.start : element.end]
            )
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
    if reply.count > count and _is_markup(text, element):
        if element is closing and (tag.endswith("parameter") or role_of(tag) in TEXTS):
            raise reply.error(
                f"this </{tag}> closes nothing, so a text ends in doubt", closing.start
            )
        if not drafts.is_a_wrapper(tag):
            drafts.refuse_markup(reply, text[element.start : element.end], element.start)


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
    is_verb = is_verb or element.tag in ("delete", "remove", "rename", "move")
    return element.name if is_verb or element.name != element.tag else ""


def _call(reply: Reply, element: Element) -> int:
    """If the element is a call, or the first argument of one with no tag, reads it to its end."""
    page, text, tool = reply.page, reply.page.text, _tool(reply.page.text, element)
    if page.fence and page.fence.is_code and not tool:
        return 0
    pairs: Pairs = [item for item in element.attributes.items() if item[0] not in ("lang", "type")]
    body, end = "", element.end
    if element.is_empty:
        pass
    elif text[end : end + 1] in " .,:)" and not _is_markup(text, element):  # prose speaks of it
        return 0
    elif not _may_close(reply, element) or page.failures > records.MOST_FAILURES:
        return _refuse_if_a_call(reply, element, tool)
    elif not (tool or element.path or compiled(r"\s*<\w").match(text, end)):
        if role_of(element.name) not in ("path", "command", *TEXTS):
            return 0
        pairs, end = children(text, element.start, "")
        if not any(role_of(key) in ("old", "content") for key, _ in pairs) or len(pairs) < 2:
            return _refuse_if_a_call(reply, element, tool)
    else:
        inner, end = children(text, end, element.tag)
        closing = compiled(rf"\s*</{re.escape(element.tag)}>").match(text, end)
        if not (closing := closing or end_of_wrapper(text, end, element.tag)):
            return _refuse_if_a_call(reply, element, tool)
        pairs, body, end = pairs + inner, value_of(text[end : closing.start()]), closing.end()
    # Where several files' names take turns with their edits, they are only names.
    is_a_list = not element.path and re.search(r"(?m)^\s*<(?:file|path)>", body)
    if not (tool or (_are_arguments(reply, element, pairs) and not is_a_list)):
        page.failures += end - element.start > 10_000
        return 0
    _read_call(reply, element, tool, pairs, body, end)
    return end


def _refuse_if_a_call(reply: Reply, element: Element, tool: str) -> int:
    """For an element whose end is not found. Prose may only speak of it."""
    page, is_text = reply.page, role_of(element.name) in TEXTS and "_" in element.name
    if (is_text or (tool and not page.fence)) and _is_markup(page.text, element):
        raise reply.error(_NEVER_CLOSED.format(element.tag), element.start, "cut-off")
    return 0


def _are_arguments(reply: Reply, element: Element, pairs: Pairs) -> bool:
    """Whether an element that is no known tool's holds the arguments of one."""
    texts = [(role_of(key), value) for key, value in pairs if isinstance(value, str)]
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
    tag, start = element.tag, element.start
    path, has_edit = Call(dict(pairs)).path, records.holds_edit(body)
    if unclosed := compiled(r"\s*" + TAG).match(body):
        if role_of(Element(unclosed).name) in TEXTS and not has_edit:
            why = f"this call is cut off, or has a wrong tag: no </{unclosed[2]}> ends a text"
            raise reply.error(why, start, "cut-off")
    if not tool and (writes(tag) or only_reads(tag)):
        tool = tag
    is_plain = not (tool or changes(tag) or "_" in tag or has_edit) and len(pairs) == 1
    if path and is_plain and not (tag == "file" and body.strip()):
        reply.take(start, end)
        reply.prose.append((f"`{path}`\n", False))
        if body.strip():  # it is refused unless it is a quotation
            entry = whole_file(path, body, NEAR)
            entry.names, entry.is_introduced = (path,), True
            reply.add(entry, start)
        return
    if tag == "file" and body.strip() and not has_edit:
        fenced = re.fullmatch(_FENCED, body)
        pairs.append(("content", fenced[2] if fenced else body))
    elif body.strip():
        pairs.append(("input", body))
    if not (tool or path):  # its sentences are no arguments
        pairs = [pair for pair in pairs if not _is_prose(*pair)]
    count, reply.is_new_step = reply.count, True
    records.read(reply, grouped(pairs), tool, True, start, end)
    if reply.count > count and not (tool or path or role_of(tag) or drafts.is_a_wrapper(tag)):
        drafts.refuse_markup(reply, f"<{tag}>", start)
    elif reply.count == count and changes(tool) and not (path or only_reads(tool)):
        records.refuse_call(reply, tool, start)
    elif reply.count == count and path:
        reply.prose.append((f"({path})\n", False))  # a mention, and no name of what follows


def _is_prose(key: str, value: object) -> bool:
    is_free = isinstance(value, str) and role_of(key) in ("", "remark") and " " in value
    return is_free and not records.holds_edit(str(value))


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
