"""Tags around an edit, and tool calls written as tags.

This is not XML: models escape nothing, and prose has tags that never close.
"""

from __future__ import annotations

import re
from functools import cache

from .. import table, whole_file
from ..call import PATHS, Call, plain
from ..edits import name_as

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..reply import Reply

OPENING = r"(?<![`'\"])(?:</?[A-Za-z][\w:.-]*(?:=[\w.-]+)?(?:\s[^<>]{0,400})?>|<!\[CDATA\[)"

_TAG = r"</?([\w:.-]+)(?:=([\w.-]+))?"
_ATTRIBUTE = r"([\w-]+)=(?:\"([^\"]*)\"|'([^']*)')"
_CDATA = r"(?s)\s*<!\[CDATA\[(.*)\]\]>\s*"
_SHORT_ARGUMENTS = (*PATHS, "command", "replace_all", "insert_line", "dry_run")
_EDITING = r"(?=.*_)\w*(?:write|edit|replace|insert|apply|delete|create)\w*"
_DEEPEST = 50


class Element:
    def __init__(self, tag: str, tool: str = "", start: int = 0) -> None:
        self.tag, self.tool, self.start = tag, tool, start
        self.arguments: dict[str, object] = {}
        self.path: str | None = None
        self.is_closed = False  # whether its closing tag is anywhere after it
        self.files = 0  # how many entries the reply had when it opened
        self.count = 0  # how many edits
        self.count_at_path = 0  # and how many when the path was given


def path_around(reply: Reply, tag: str | None = None) -> str | None:
    """The path that the innermost element with one gives. One that never closes wraps nothing."""
    for element in reversed(reply.page.elements):
        if element.path and element.is_closed and tag in (None, element.tag):
            return element.path
    return None


def read(reply: Reply, found: re.Match[str]) -> int:
    if found[0] == "<![CDATA[":
        return _cdata(reply, found)
    parts = re.match(_TAG, found[0])
    assert parts
    tag, elements = parts[1], reply.page.elements
    if found[0][1] == "/":
        if any(element.tag == tag for element in elements):
            while _close(reply).tag != tag:
                pass
        return found.end()
    attributes = {key: a or b for key, a, b in re.findall(_ATTRIBUTE, found[0])}
    name = parts[2] or attributes.get("name") or tag
    if found[0].endswith("/>") or len(elements) > _DEEPEST:
        return found.end()
    if end := _argument(reply, found, tag, plain(name)):
        return end
    is_tool = (name != tag and "param" not in tag) or whole_file.is_writing(tag)
    element = Element(tag, name if is_tool else elements[-1].tool, found.start())
    element.is_closed = _last_closing(reply, tag) > found.start()
    element.files, element.count = len(reply.edits.files), reply.count
    elements.append(element)
    if element.is_closed and (is_tool or tag in ("edit", "file") or re.fullmatch(_EDITING, tag)):
        reply.edits.enter_call()  # its path may come after its edits
    if path := Call(attributes).path or (attributes.get("name") if tag == "file" else None):
        _set_path(reply, element, path, found.start(), found.end())
    return _bounded(reply, found, element) or found.end()


def finish(reply: Reply) -> None:
    while reply.page.elements:
        _close(reply)
    reply.page.elements.append(Element(""))


def _last_closing(reply: Reply, tag: str) -> int:
    notes = reply.page.notes
    if "closing tags" not in notes:
        closings = re.finditer(r"</([\w:.-]+)>", reply.page.text)
        notes["closing tags"] = {found[1]: found.start() for found in closings}
    return int(notes["closing tags"].get(tag, -1))


def _set_path(reply: Reply, element: Element, path: str, start: int, end: int) -> None:
    reply.take(start, end)
    element.path, element.count_at_path = path, reply.count
    if element.is_closed:
        reply.edits.enter_call()
    else:
        reply.edits.prose.append((f"`{path}`", False))


def _close(reply: Reply) -> Element:
    element = reply.page.elements[-1]
    _end_call(reply, element)
    _refuse_if_empty(reply, element)
    reply.page.elements.pop()
    if element.path and element.is_closed and element.count_at_path == reply.count:
        late = reply.edits.files[element.files :]
        if reply.count > element.count and not late:
            raise reply.error("this path comes after its edit; put it first", element.start)
        for file in late:  # the path came after the edits
            if file.format == "search-replace" or file.path is None:
                file.mentions = None
                name_as(file, element.path)
        if not late:  # it names the file of what follows, unless it is a call that reads it
            is_name = "_" not in element.tag and not element.tool and not reply.fence
            line = f"`{element.path}`" if is_name else f"It mentions `{element.path}`."
            reply.edits.prose.append((line, False))
    return element


def _end_call(reply: Reply, element: Element) -> None:
    arguments, element.arguments = element.arguments, {}
    path = element.path or path_around(reply) or reply.path
    if arguments and reply.add_call(Call(arguments, element.tool, path), element.start):
        element.count_at_path = -1


def _refuse_if_empty(reply: Reply, element: Element) -> None:
    """A call to an editing tool must have given an edit."""
    starts_line = reply.page.text[element.start - 1 : element.start] in "\n"
    is_call = element.path or (starts_line and not element.is_closed and not reply.fence)
    if is_call and reply.count == element.count and re.fullmatch(_EDITING, element.tag):
        why = f"this <{element.tag}> is cut off, or holds no edit in a known format"
        raise reply.error(why, element.start)


@cache
def _texts() -> set[str]:
    return {plain(name) for names in table.parts("ARGUMENTS").values() for name in names}


def _argument(reply: Reply, found: re.Match[str], tag: str, name: str) -> int | None:
    """If the tag opens an argument of the call around it, takes that, and returns its end."""
    text, element = found.string, reply.page.elements[-1]
    if name in map(plain, _SHORT_ARGUMENTS):
        short = re.compile(rf"\s*(?:<!\[CDATA\[)?([^<\n]+?)(?:\]\]>)?\s*</{re.escape(tag)}>")
        value = short.match(text, found.end(), found.end() + 5000)
        if not value or (name == "command" and not value[1].isidentifier()):
            return None
        if name in map(plain, PATHS):
            if element.path and element.arguments:
                _end_call(reply, element)
            _set_path(reply, element, value[1], found.start(), value.end())
        else:
            element.arguments[name] = value[1]
        return value.end()
    if name not in _texts():
        return None
    is_writing = whole_file.is_writing(str(element.arguments.get("command") or element.tool))
    if reply.fence and reply.fence.language not in reply.fence.OF_DATA and not is_writing:
        return None
    has_path = element.path or path_around(reply)
    is_plain_word = name in ("content", "contents", "old", "new", "search", "replace")
    if is_plain_word and not (is_writing or has_path):
        return None
    closing = _closing(reply, found, tag, element)
    end = closing.start() if closing else len(text)
    if name.startswith("content") and not is_writing:
        if not closing or table.openings().search(_value(text[found.end() : end])):
            return None
    if not closing:
        raise reply.error(f"this call is cut off: no </{tag}> closes it", found.start())
    if name in element.arguments:
        _end_call(reply, element)
    reply.take(found.start(), closing.end())
    element.arguments[name] = _value(text[found.end() : end])
    if not element.is_closed and not re.compile(r"\s*<[A-Za-z]").match(text, closing.end()):
        _end_call(reply, element)
    return closing.end()


def _closing(
    reply: Reply, opening: re.Match[str], tag: str, parent: Element
) -> re.Match[str] | None:
    """A file may hold its own tags, so the closing one is that which another tag follows."""
    text, start = opening.string, opening.end()
    if _last_closing(reply, tag) < start:
        return None
    is_cdata = re.compile(r"\s*<!\[CDATA\[").match(text, start)
    ends_call = rf"(?:\s*<([\w=]+)[^<>]*>[^<]*</\w+>){{0,5}}\s*</{re.escape(parent.tag)}>"
    fallback, depth = None, 1
    for found in re.compile(rf"<(/?){re.escape(tag)}>|<{re.escape(parent.tag)}[ >]").finditer(
        text, start
    ):
        if found[1] is None:  # another call, unless this one's content shows one
            if fallback:
                break
            continue
        depth += -1 if found[1] else 1
        if not found[1] or (is_cdata and not text[: found.start()][-20:].rstrip().endswith("]]>")):
            continue
        if tag not in ("content", "contents", "file_text"):
            return found
        if re.compile(ends_call).match(text, found.end()):
            is_nested = text.count(f"<{parent.tag}>", start, found.start()) > text.count(
                f"</{parent.tag}>", start, found.start()
            )
            if not is_nested:
                return found
        elif depth <= 0:
            fallback = fallback or found
    return fallback


def _value(text: str) -> str:
    """An argument's text. If its tags stand on their own lines, it is the lines between."""
    if cdata := re.fullmatch(_CDATA, text):
        text = cdata[1].replace("]]]]><![CDATA[>", "]]>")
    if lines := re.match(r"[ \t]*\r?\n", text):
        text = text[lines.end() :]
        return text.rstrip(" \t") if text.rstrip(" \t")[-1:] in "\n" else text
    return text


def _bounded(reply: Reply, opening: re.Match[str], element: Element) -> int | None:
    """Reads what an element holds, if its first or last line is shared with a tag."""
    text, start, tag = opening.string, opening.end(), re.escape(element.tag)
    head = text[start : start + 400]
    is_glued = table.openings().match(head) is not None
    is_file = element.tag == "file" and element.path and not re.match(r"\s*(?:<|```|~~~)", head)
    is_near = table.openings().search(head, 0, 300) and not re.match(r"\s*(?:<[A-Za-z!][^<])", head)
    if not (element.is_closed and (is_glued or is_near or is_file)):
        return None
    closing = None
    for found in re.compile(rf"(?m)(^[ \t]*)?</{tag}>|(?:^[ \t]*|(?<=>))<{tag}[ >]").finditer(
        text, start
    ):
        if "</" not in found[0]:
            if closing:
                break
        elif found[1] is not None and not (found[1] == " " and text[found.end() :][:2] == "\n "):
            closing = found
            break
        elif re.compile(r"(?m)(?:[ \t]*</?[\w-]+>)*[ \t]*$|\s*<").match(text, found.end()):
            closing = found
    if closing is None:
        return None
    content = text[start : closing.start()]
    if is_file and not table.openings().search(content):
        if content.strip():
            element.arguments["content"] = _value(content)
        reply.take(start, closing.start())
    elif is_glued or closing[1] is None:
        _read_inside(reply, content, start, closing.start())
    else:
        return None
    return closing.start()


def _cdata(reply: Reply, found: re.Match[str]) -> int:
    text, start = found.string, found.end()
    closing = None
    if not reply.page.notes.get("no CDATA closes"):
        closing = re.compile(r"\]\]>(?=\s*</|[ \t]*\r?\n(?![-+ =>])|\s*\Z)").search(text, start)
    if closing is None:
        reply.page.notes["no CDATA closes"] = True
        return start
    content = text[start : closing.start()].replace("]]]]><![CDATA[>", "]]>")
    _read_inside(reply, content, start, closing.end())
    return closing.end()


def _read_inside(reply: Reply, content: str, start: int, end: int) -> None:
    reply.take(start, end)
    before, reply.path = reply.path, path_around(reply) or reply.path
    reply.read_inside(content if content[-1:] == "\n" else content + "\n", start)
    reply.path = before
