"""Tags in a reply. An element is a call, a wrapper of edits, or markup that must hold none."""

from __future__ import annotations

import re

from ..._errors import PatchError
from ..._text import compiled, line_end
from .. import names
from ..arguments import Call, changes, is_a_wrapper, only_reads, orders, removes, role_of, writes
from ..doubts import NEAR, whole_file
from ..marks import BLOCK, DRAFT_TAG, OLD_AND_NEW, find_edit, format_at
from ..reply import MOST_FAILURES, Reply
from . import drafts, records, unread
from .elements import TAG, TEXTS, Element, Pairs, as_values, children, end_of_wrapper, value_of

_NEVER_CLOSED = "the reply is cut off: this <{}> is never closed; send all edits whole"
# What shows that a <file> holds more than the file's text.
_MORE_THAN_TEXT = rf"(?m)^<(?:content>|file (?:path|name)=)|{OLD_AND_NEW}"
_FENCED = r"(?s)\s*(```+)\w*\n(.*\n)\1\s*"
_CHILD = r"\s*<\w"
_NAMELESS_EDIT = rf"\s*(?:```.*\n)?(?:{BLOCK}|@@)"


def read(reply: Reply, start: int) -> int:
    page, text = reply.page, reply.page.text
    if compiled(DRAFT_TAG).match(text, start):
        return drafts.read(reply, start)
    if not (found := compiled(TAG).match(text, start)):
        return 0
    if "open tags" not in page.notes:
        page.notes["open tags"] = {}  # a list of elements for each tag
        closings = re.finditer(r"</([\w:.-]+)>", text)
        page.notes["last closings"] = {each[1]: each.start() for each in closings}
    element = Element(found)
    element.is_markup, element.is_fenced = page.sets_apart(*found.span()), page.fence is not None
    element.edits_before, element.progress_before = reply.edit_count, reply.progress()
    opened = page.notes["open tags"].setdefault(element.tag, [])
    if found[1] and opened:
        _close(reply, opened.pop(), element)
    elif found[1]:
        _close_unopened(reply, element)
    elif end := _call(reply, element):
        return end
    elif page.fence and page.fence.is_code:
        pass
    elif element.is_empty:
        _close(reply, element, element)
    else:
        opened.append(element)
        return _edit_glued_to_a_tag(reply, element) or element.end
    return element.end


def finish(reply: Reply) -> None:
    """Judges the tags that never closed. In a fence they may be a part that it quotes."""
    text = reply.page.text
    for opened in reply.page.notes.pop("open tags").values():
        for element in opened:
            if element.is_fenced or not (reply.edit_count and element.is_markup):
                continue
            tag, around = element.tag, text[max(element.start - 99, 0) : element.end + 99]
            is_alone = text[element.start : element.end] in map(str.strip, around.split("\n"))
            if not is_a_wrapper(tag) and (not is_alone or tag in ("br", "hr")):
                if element.attributes or orders(tag):  # as `<module>` in a traceback does not
                    _look_at_unread(reply, element, element.end, line_end(text, element.end))
            elif reply.edit_count > element.edits_before and not is_a_wrapper(tag):
                drafts.refuse_markup(reply, f"<{tag}>", element.start)
            elif not (reply.page.is_closed or tag == "s" or _announces_a_block(reply, element)):
                raise reply.error(_NEVER_CLOSED.format(tag), element.start, "cut-off")


def _close(reply: Reply, element: Element, closing: Element) -> None:
    """Judges an element that was not read as a call, by whether an edit was found in it."""
    if reply.progress() == element.progress_before:
        read_to = 0 if orders(element.tag) else reply.page.accounted  # past a call that only reads
        _look_at_unread(reply, element, max(element.end, read_to), closing.start)
    elif element.is_markup and reply.edit_count > element.edits_before:
        if not (is_a_wrapper(element.tag) or element.tool):
            drafts.refuse_markup(reply, f"<{element.tag}>", element.start)
        try:
            Call(element.attributes).refuse_unless_it_only_edits()
        except PatchError as error:
            reply.refuse(error.reason, element.start, error.code)


def _look_at_unread(reply: Reply, element: Element, start: int, end: int) -> None:
    """Judges the element by its attributes, and by its text from `start` to `end`."""
    tag, text = element.tag, reply.page.text
    if role_of(tag) == "path" and not element.attributes:  # it names the edits below it
        return
    is_quoted = element.is_fenced or not element.is_markup
    inside = text[start : min(end, start + 2000)].strip(" ")
    may_order = orders(tag) or Call(element.attributes).command or (element.path and inside)
    if is_quoted and not may_order:
        return  # as any HTML or XML may be
    inner = re.findall(r"<([\w-]+)>([^<]*)", inside) if re.match(_CHILD, inside) else []
    fields = (dict(inner) if inner and not orders(tag) else {tag: inside}) | element.attributes
    unread.look_at(reply, fields, element.start, tag, False, is_quoted)


def _close_unopened(reply: Reply, closing: Element) -> None:
    """The prompt may have opened it. Or it ends a text that was read short, or an unread call."""
    tag, page = closing.tag, reply.page
    if closing.is_fenced or not closing.is_markup:
        return
    if tag.endswith("parameter") or role_of(tag) in TEXTS:
        is_in_doubt = reply.edit_count > 0
    else:
        is_a_call = closing.tool or tag.endswith(("invoke", "function", "tool", "tool_use"))
        arguments = compiled(r"<\w").search(page.text, page.accounted, closing.start)
        is_in_doubt = bool(is_a_call and arguments)
    if is_in_doubt:
        reply.refuse(f"this </{tag}> closes nothing, so what it ends is in doubt", closing.start)
    elif reply.edit_count and not (is_a_wrapper(tag) or closing.tool):
        drafts.refuse_markup(reply, f"</{tag}>", closing.start)


def _announces_a_block(reply: Reply, element: Element) -> bool:
    """Under a file's name, a lone tag such as <diff> may be meant as a heading."""
    above = reply.page.text[max(element.start - 400, 0) : element.start].rstrip()
    name = re.sub("</?file>", "", above.rpartition("\n")[2])
    is_a_block = reply.last is not None and reply.last.format != "unified"
    return bool(name) and is_a_block and names.Line(name, 0).is_a_name


def _may_close(reply: Reply, element: Element) -> bool:
    return bool(reply.page.notes["last closings"].get(element.tag, -1) > element.start)


def _call(reply: Reply, element: Element) -> int:
    """If the element is a call, or the first argument of one with no tag, reads it to its end."""
    page, tool = reply.page, element.tool
    is_in_a_sentence = page.text[element.end : element.end + 1] in " .,:)" and not element.is_markup
    is_code = page.fence and page.fence.is_code and not tool
    if is_code or (is_in_a_sentence and not element.is_empty):
        return 0
    if not (parts := _parts(reply, element)):
        is_a_text = role_of(element.name) in TEXTS and "_" in element.name  # as <old_str> is
        if element.is_markup and (is_a_text or (tool and not page.fence)):
            raise reply.error(_NEVER_CLOSED.format(element.tag), element.start, "cut-off")
        return 0
    pairs, body, end = parts
    # Where several files' names take turns with their edits, they are only names.
    is_a_list = not element.path and re.search(r"(?m)^\s*<(?:file|path)>", body)
    if not tool and (is_a_list or not _are_arguments(element, pairs)):
        page.failures += end - element.start > 10_000
        return 0
    if tool and _has_arguments_left(body):
        why = "this call is cut off, has a wrong tag, or has text between its arguments"
        raise reply.error(f"{why}; send it whole", element.start, "cut-off")
    _read_call(reply, element, pairs, body, end)
    return end


def _parts(reply: Reply, element: Element) -> tuple[Pairs, str, int] | None:
    """Its attributes and children, the text after those, and its end; if it may be a whole call."""
    text, end = reply.page.text, element.end
    pairs = list(element.attributes.items())
    if element.is_empty:
        return pairs, "", end
    if not _may_close(reply, element) or reply.page.failures > MOST_FAILURES:
        return None
    if element.tool or element.path or compiled(_CHILD).match(text, end):
        inner, end = children(text, end, element.tag)
        if closing := re.compile(rf"\s*</{re.escape(element.tag)}>").match(text, end):
            return pairs + inner, "", closing.end()
        if not (closing := end_of_wrapper(text, end, element.tag)):
            return None
        margin = closing["indent"] or ""
        body = value_of(text[end : closing.start()] + margin, is_whole=True).removesuffix(margin)
        return pairs + inner, body, closing.end()
    if role_of(element.name) in ("path", "command", *TEXTS):
        pairs, end = children(text, element.start, "")
        others = [(key, value) for key, value in pairs if role_of(key) not in ("path", "remark")]
        only_wraps = any(role_of(k) not in TEXTS and records.holds_edit(v) for k, v in others)
        has_role = any(role_of(key) for key, _ in others)
        is_a_heading = not has_role and compiled(_NAMELESS_EDIT).match(text, end)
        if len(pairs) > 1 and others and not (only_wraps or is_a_heading):
            return pairs, "", end
    return None


def _has_arguments_left(body: str) -> bool:
    """Whether it starts with a text that never closes, or has an element after its edit."""
    if records.holds_edit(body):
        return re.search(r"(?m)^(?:<.*)?</[\w:-]+>\s*\Z", body) is not None
    first = compiled(r"\s*" + TAG).match(body)
    return first is not None and role_of(Element(first).name) in TEXTS


def _texts(pairs: Pairs) -> dict[str, str]:
    """The pairs whose value is a text, and not more elements."""
    return {key: text for key, text in pairs if role_of(key) in TEXTS or not re.match(_CHILD, text)}


def _are_arguments(element: Element, pairs: Pairs) -> bool:
    """Whether an element that is no known tool's holds the arguments of one."""
    texts = _texts(pairs)
    roles = set(map(role_of, texts))
    if element.is_fenced:  # it may be any XML
        has_edit = "content" in roles or any(map(records.holds_edit, texts.values()))
        is_a_file = element.tag == "file" and "file" not in texts
        return "old" in roles or ("path" in roles and (has_edit or is_a_file))
    return "path" in roles or (element.is_markup and bool(roles & {"old", "command", "tool"}))


def _read_call(reply: Reply, element: Element, pairs: Pairs, body: str, end: int) -> None:
    tag, start, own = element.tag, element.start, Call(_texts(pairs))
    is_a_verb = writes(tag) or removes(tag) or only_reads(tag)
    path, tool = own.path, element.tool or (tag if is_a_verb else "")
    has_edit = records.holds_edit(body)
    is_content = bool(body.strip()) and not has_edit
    has_children = compiled(_CHILD).match(reply.page.text, element.end)
    is_neutral = "_" not in tag and not (tool or orders(tag))
    may_name = is_neutral and (is_content or role_of(tag) or is_a_wrapper(tag))
    if tag == "file" and is_content and not (has_children or re.search(_MORE_THAN_TEXT, body)):
        fenced = re.fullmatch(_FENCED, body)
        pairs.append(("content", fenced[2] if fenced else body))
    elif path and len(pairs) == 1 and may_name and not has_edit:
        reply.account_for(start, end)  # it gives a file's name, and may quote the file
        reply.prose.append((f"`{path}`\n", False))
        if is_content or (element.path and not element.is_empty):  # a new file may be empty
            reply.add(whole_file(path, body, NEAR, names=(path,), is_introduced=True), start)
        return
    elif body.strip():
        pairs.append(("input", body))
    count, reply.is_new_step, called = reply.edit_count, True, own.tool or tool
    records.read(reply, as_values(pairs), tool, True, start, end)
    if reply.edit_count > count:
        if not (tool or own.key("old") or role_of(tag) or is_a_wrapper(tag)):
            drafts.refuse_markup(reply, f"<{tag}>", start)
    elif path:
        reply.prose.append((f"({path})\n", False))  # a mention, and no name of what follows
    elif (changes(called) and not only_reads(called)) or (own.key("old") and own.key("new")):
        unread.refuse_call(reply, called or tag, start)


def _edit_glued_to_a_tag(reply: Reply, element: Element) -> int:
    """Reads an edit whose first or last line is shared with a tag, and returns its end."""
    text, start = reply.page.text, element.end
    head = text[start : start + 400]
    starts_at_once = format_at(head, 0) or re.match(r"\s*<!\[CDATA\[", head)
    edit = not re.match(r"\s*<[A-Za-z!][^<]", head) and find_edit(head, 0, 300)
    starts_soon = edit and f"</{element.tag}>" not in head[: edit.start()]
    if not ((starts_at_once or starts_soon) and _may_close(reply, element)):
        return 0
    closing = end_of_wrapper(text, start, element.tag)
    if closing is None or not (starts_at_once or closing["indent"] is None):
        return 0
    content = value_of(text[start : closing.start()]).removesuffix("\n") + "\n"
    reply.account_for(start, closing.start())
    reply.read_inside(content, start, is_closed=True, keeps_lines=False)
    return closing.start()
