"""Tags around an edit, and tool calls written as tags.

This is not XML: models escape nothing, and prose has tags that never close.
"""

from __future__ import annotations

import re

from ..._errors import PatchError
from ..._text import compiled, line_start
from .. import names
from ..arguments import Call, changes, only_reads, plain, refuse_other_tool, role_of, writes
from ..doubts import NEAR, Doubt, guess_of, name_as, whole_file
from ..marks import DRAFT_TAG, find_edit, format_at
from ..reply import Reply
from ..strays import note_moves
from . import drafts
from .elements import SPLIT_CDATA, Element, end_of_argument, end_of_wrapper, value_of
from .json_calls import add_call, refuse_call

_TAG = r"(?<![`'\"])<(/?)([^\W\d][\w:.-]*)(?:=([\w.-]+))?(\s[^<>]{0,400}|/)?>"
_ATTRIBUTE = r"([\w-]+)=(?:\"([^\"]*)\"|'([^']*)')"
_TEXTS = ("old", "new", "content", "insert_text")  # the roles whose text is taken as it stands
_DEEPEST = 50


def read(reply: Reply, start: int) -> int:
    page, text = reply.page, reply.page.text
    if compiled(DRAFT_TAG).match(text, start):
        return drafts.read(reply, start)
    if not (found := compiled(_TAG).match(text, start)):
        return 0
    if "elements" not in page.notes:
        page.notes["elements"] = [root := Element("", 0, 0)]
        root.tool, root.outer_path = page.tool, reply.path
        closings = re.finditer(r"</([\w:.-]+)>", text)
        page.notes["last closings"] = {each[1]: each.start() for each in closings}
    elements: list[Element] = page.notes["elements"]
    if not found[1]:
        return _open(reply, found, elements)
    if any(element.tag == found[2] for element in elements):
        while elements[-1].tag != found[2]:
            _close(reply, None)
        _close(reply, start)
    elif reply.count and not page.fence and _is_markup(found):
        if _local(found[2]) == "parameter" or role_of(found[2]) in _TEXTS:
            raise reply.error(f"this {found[0]} closes nothing, so a text ends in doubt", start)
        if not _is_understood(found[2]):  # the prompt may have opened it
            drafts.refuse_markup(reply, found[0], start)
    return found.end()


def finish(reply: Reply) -> None:
    while reply.page.notes["elements"]:
        _close(reply, None)
    del reply.page.notes["elements"]


def _local(tag: str) -> str:
    return plain(tag.rpartition(":")[2])


def _is_understood(tag: str) -> bool:
    return drafts.is_a_wrapper(tag) or ("_" in tag and changes(tag) and _is_a_verb(tag))


def _is_a_verb(tag: str) -> bool:
    """A tool is called `apply_diff` or `str_replace`; `rejected_patch` is none."""
    first, _, rest = tag.partition("_")
    return changes(first) or rest.startswith(("replace", "and_replace", "edit"))


def _is_markup(found: re.Match[str]) -> bool:
    text, start, end = found.string, found.start(), found.end()
    before = text[max(start - 40, 0) : start].rstrip(" \t")[-1:]
    return before in "\n>" or (text[end : end + 1] in "\r\n" and not before.isalnum())


def _open(reply: Reply, found: re.Match[str], elements: list[Element]) -> int:
    page, tag, parent = reply.page, found[2], elements[-1]
    element = Element(tag, found.start(), found.end())
    attributes = {key: a or b for key, a, b in re.findall(_ATTRIBUTE, found[4] or "")}
    is_parameter = "param" in tag
    if is_parameter or _local(tag) in ("invoke", "function", "tool", "toolcall", "tooluse"):
        after = compiled(r"(\w+)\s*<arg_key>").match(page.text, found.end())  # as GLM has it
        element.name = found[3] or (after[1] if after else attributes.pop("name", tag))
    elif tag == "file" and "name" in attributes:
        attributes["path"] = attributes.pop("name")
    is_verb = "_" in tag and _is_a_verb(tag) and not (role_of(tag) or parent.is_call)
    is_tool = not is_parameter and (element.name != tag or is_verb)
    if page.fence and page.fence.is_code and not (is_tool or parent.tool):
        return found.end()
    element.tool = (
        element.name if is_tool or only_reads(tag) or tag in ("write", "create") else parent.tool
    )
    element.is_call = is_tool or tag in ("edit", "file")
    element.is_markup, element.in_fence = _is_markup(found), page.fence is not None
    element.may_close = page.notes["last closings"].get(tag, -1) > found.start()
    element.entries, element.count = len(reply.entries), reply.count
    element.outer_path = reply.path
    if len(elements) > _DEEPEST:
        return found.end()
    path = Call(attributes).path
    if not (is_tool or path or found[0].endswith("/>")):
        if end := _argument(reply, element, parent):
            return end
    elements.append(element)
    if element.is_call and element.may_close:
        reply.is_new_step = True
    if path:
        _set_path(reply, element, path, found.start(), found.end())
    if element.is_call or found[0].endswith("/>"):
        element.arguments = {k: v for k, v in attributes.items() if k not in ("lang", "type")}
    if found[0].endswith("/>"):
        _close(reply, found.end())
        return found.end()
    return _bounded(reply, element) or found.end()


def _set_path(reply: Reply, element: Element, path: str, start: int, end: int) -> None:
    reply.take(start, end)
    element.path, element.count_at_path = path, reply.count
    if element.may_close:
        reply.path, reply.is_new_step, reply.prose = path, True, []
    else:
        reply.prose.append((f"`{path}`\n", False))


def _close(reply: Reply, end: int | None) -> None:
    """`end` is where its closing tag begins, if it has one."""
    elements: list[Element] = reply.page.notes["elements"]
    element = elements.pop()
    is_made = _end_call(reply, element)
    holds_edit, reply.path = reply.count > element.count, element.outer_path
    if not element.tag or (end is None and element.in_fence):  # a fence may quote a part
        return
    is_known = element.path or element.is_call or _is_understood(element.tag)
    if holds_edit and element.is_markup and not is_known:
        if end is not None or _is_alone(reply, element):
            drafts.refuse_markup(reply, f"<{element.tag}>", element.start)
    elif end is None and _is_cut_off(reply, element, elements[-1]):
        why = f"the reply is cut off: this <{element.tag}> is never closed; send all edits whole"
        raise reply.error(why, element.start, "cut-off")
    elif holds_edit and (element.is_call or element.path) and not is_made:
        _name_late(reply, element)
        try:
            refuse_other_tool(element.tool)
            Call(element.arguments).refuse_others("path")
        except PatchError as error:
            raise reply.blamed(error, element.start) from None
    elif not (holds_edit or is_made) and end is not None:
        _without_edit(reply, element, elements[-1], end)


def _is_alone(reply: Reply, element: Element) -> bool:
    """Whether the tag has its line to itself, and is not one that HTML never closes."""
    text = reply.page.text
    line = text[max(line_start(text, element.start), element.start - 99) : element.end + 99]
    return line.partition("\n")[0].strip() == text[
        element.start : element.end
    ] and element.tag not in ("br", "hr")


def _is_cut_off(reply: Reply, element: Element, parent: Element) -> bool:
    text = reply.page.text
    if reply.page.is_closed or not element.is_markup:
        return False
    if element.is_call and element.tag not in ("edit", "file"):
        return True
    if not (reply.count and (_is_understood(element.tag) or _is_alone(reply, element))):
        return False
    # Under a file's name, a lone tag may be only a label for the block after it.
    above = text[max(element.start - 400, 0) : element.start].rstrip().rpartition("\n")[2]
    is_label = not parent.tag and names.Line(re.sub("</?file>", "", above) or ".", 0).name()[1]
    return element.tag != "s" and not (is_label and reply.last and reply.last.format != "unified")


def _name_late(reply: Reply, element: Element) -> None:
    """Gives the element's edits a path that came after them."""
    if element.path and element.may_close and element.count_at_path == reply.count:
        if not (late := reply.entries[element.entries :]):
            raise reply.error("this path comes after its edit; put it first", element.start)
        for entry in late:
            if guess_of(entry).format == "search-replace" or guess_of(entry).path is None:
                name_as(guess_of(entry), element.path)
                if isinstance(entry, Doubt):
                    entry.prose = None


def _without_edit(reply: Reply, element: Element, parent: Element, end: int) -> None:
    """Such an element is a call that is not read, a file's text or name, or an argument."""
    if len(reply.entries) > element.entries:
        return
    text, path = reply.page.text[element.end : end], element.path
    if _is_a_call_on_a_file(element, text):
        tool = element.tool or element.tag
        if not only_reads(f"{element.arguments.get('command', '')} {tool}"):
            refuse_call(reply, tool, element.start)
        elif path:
            reply.prose.append((f"({path})\n", False))  # a mention, and no name of what follows
    elif path and "<" not in text[:9] and text.strip():
        entry = whole_file(path, value_of(text), NEAR)  # refused unless it is a quotation
        entry.names, entry.is_introduced = (path,), True
        reply.add(entry, element.start)
    elif path:
        reply.prose.append((f"({path})\n" if element.in_fence else f"`{path}`\n", False))
    elif element.is_markup and parent.tag and not element.is_call:
        parent.arguments.setdefault(element.name, text.strip() or "true")


def _is_a_call_on_a_file(element: Element, text: str) -> bool:
    tag, arguments = element.tag, element.arguments
    if element.in_fence and not element.tool:  # it may be any XML
        return False
    if element.path:
        return bool(element.tool or "_" in tag or changes(tag) or arguments.keys() - {"path"})
    if not element.is_markup:
        return False
    # A tool's call may name a file anywhere. Other markup does so in a command, or in a lone word.
    if (element.is_call and element.tool) or (_local(tag) == "toolcall" and "<" not in text):
        return changes(element.name) or bool(names.files_in(text[:2000]))
    values = (
        str(each) for key, each in arguments.items() if key == "command" or " " not in str(each)
    )
    return any(names.files_in(each[:2000]) for each in values)


def _end_call(reply: Reply, element: Element) -> bool:
    """Adds the edit that the element's arguments spell out, if they do."""
    arguments = element.arguments
    if not any(role_of(key) in (*_TEXTS, "edits") for key in arguments):
        return False
    element.arguments = {}
    return add_call(reply, Call(arguments, element.tool, element.path or reply.path), element.start)


def _argument(reply: Reply, element: Element, parent: Element) -> int:
    """If the element is an argument of the call around it, takes it, and returns its end."""
    text, role = reply.page.text, role_of(element.name)
    is_named = element.name != element.tag
    if role in _TEXTS or (is_named and role == "edits"):
        is_writing = writes(str(parent.arguments.get("command") or parent.tool))
        is_word = element.name in ("content", "contents", "old", "new", "search", "replace")
        if is_word and not (is_writing or is_named or parent.path or reply.path):
            return 0
        closing = end_of_argument(text, element, parent)
        value: str = value_of(text[element.end : closing.start()]) if closing else ""
        if role == "content" and not is_writing and (not closing or find_edit(value)):
            return 0
        if not closing:
            why = f"this call is cut off, or has a wrong tag: no </{element.tag}> ends this text"
            raise reply.error(why, element.start, "cut-off")
        if "=" in text[element.start : element.start + len(element.tag) + 2]:
            # Qwen's `<parameter=x>` adds a line break after any text. A file keeps its last one.
            is_added = role != "content" or value.endswith("\n\n")
            value = value.removesuffix("\n") if is_added else value
    else:
        short = rf"\s*(?:<!\[CDATA\[)?([^<\n]*?)(?:\]\]>)?\s*</{re.escape(element.tag)}>"
        closing = re.compile(short).match(text, element.end, element.end + 5000)
        is_in_call = parent.arguments or parent.path or parent.is_call
        if not closing or not (role == "path" or is_in_call or role in ("command", "dry_run")):
            return 0
        value = closing[1]
        if value.startswith('{"'):  # the JSON of a call, which has its own reader
            return 0
        if role == "command":
            note_moves(reply, value, element.start, True)
    if element.name in parent.arguments or (role == "path" and parent.path):
        _end_call(reply, parent)
    if role == "path" and value:
        _set_path(reply, parent, value, element.start, closing.end())
    else:
        reply.take(element.start, closing.end())
        parent.arguments[element.name] = value
    if not parent.may_close and not compiled(r"\s*<[A-Za-z]").match(text, closing.end()):
        _end_call(reply, parent)
    return closing.end()


def _bounded(reply: Reply, element: Element) -> int:
    """Reads what an element holds, if its first or last line is shared with a tag."""
    text, start = reply.page.text, element.end
    head = text[start : start + 400]
    if cdata := re.match(r"\s*<!\[CDATA\[", head):
        end = re.compile(r"\]\]>(?=\s*</|\s*\Z)").search(text, start) if element.may_close else None
        if end:
            content = text[start + cdata.end() : end.start()].replace(SPLIT_CDATA, "]]>")
            _read_inside(reply, content, start, end.end())
        return end.end() if end else 0
    is_glued = format_at(head, 0) is not None
    edit = find_edit(head, 0, 300)
    is_near = edit and f"</{element.tag}>" not in head[: edit.start()]
    is_file = element.tag == "file" and element.path and not re.match(r"\s*(?:<|```|~~~)", head)
    if not element.may_close or not (is_glued or is_file or is_near):
        return 0
    if not is_glued and re.match(r"\s*<[A-Za-z!][^<]", head):
        return 0
    closing = end_of_wrapper(text, element)
    if closing is None:
        return 0
    content = text[start : closing.start()]
    if is_file and not find_edit(content):
        if content.strip():
            element.arguments["content"] = value_of(content)
        reply.take(start, closing.start())
    elif is_glued or closing[1] is None:
        _read_inside(reply, content, start, closing.start())
    else:
        return 0
    return closing.start()


def _read_inside(reply: Reply, content: str, start: int, end: int) -> None:
    reply.take(start, end)
    reply.read_inside(content.removesuffix("\n") + "\n", start, is_closed=True)
