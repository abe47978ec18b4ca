"""An element of a reply's tags, and where it ends. What it holds may have tags of its own."""

from __future__ import annotations

import re

from ..._text import compiled

_CDATA = r"(?s)\s*<!\[CDATA\[(.*)\]\]>\s*"
SPLIT_CDATA = "]]]]><![CDATA[>"


class Element:
    tool = ""  # its own, or that of the call around it
    path: str | None = None
    outer_path: str | None = None
    is_call = False
    is_markup = False  # it begins or ends its line, as a tag that prose speaks of does not
    may_close = False  # its closing tag is somewhere after it
    in_fence = False
    entries = count = 0  # how many entries and edits the reply had when it opened
    count_at_path = 0  # and how many edits when the path was given

    def __init__(self, tag: str, start: int, end: int) -> None:
        self.tag, self.start, self.end = tag, start, end
        self.name = tag  # `<parameter name="x">` is called x
        self.arguments: dict[str, object] = {}


def end_of_argument(text: str, element: Element, parent: Element) -> re.Match[str] | None:
    """A text may hold its own tag. The one that ends it balances, and the call goes on after it."""
    tag, outer = re.escape(element.tag), re.escape(parent.tag)
    if not element.may_close:
        return None
    is_named = element.name != element.tag
    is_cdata = compiled(r"\s*<!\[CDATA\[").match(text, element.end)
    sibling = rf"<{tag}[ =]" if is_named else "<[A-Za-z]"
    goes_on = re.compile(rf"\s*(?:(</{outer}>)|{sibling}|\Z)" if parent.may_close else r"\s*(<)?")
    depth, is_nested = 1, False
    for found in re.compile(rf"</{tag}>|<({tag})[ =>]|<({outer})[ =>]").finditer(text, element.end):
        if found[1] or found[2]:
            depth, is_nested = depth + bool(found[1]), is_nested or bool(found[2])
            continue
        depth -= 1
        if is_cdata and not text[max(found.start() - 20, 0) : found.start()].rstrip().endswith(
            "]]>"
        ):
            continue
        if follows := goes_on.match(text, found.end()):
            ends_call = parent.may_close and follows[1] and not (is_named or is_nested)
            if depth <= 0 or is_cdata or ends_call:
                return found if depth >= 0 or not is_nested else None
    return None


def value_of(text: str) -> str:
    """An argument's text. If its tags stand on their own lines, it is the lines between."""
    if cdata := re.fullmatch(_CDATA, text):
        text = cdata[1].replace(SPLIT_CDATA, "]]>")
    if lines := re.match(r"[ \t]*\r?\n", text):
        text = text[lines.end() :]
        return text.rstrip(" \t") if text.rstrip(" \t")[-1:] in "\n" else text
    return text


def end_of_wrapper(text: str, element: Element) -> re.Match[str] | None:
    """The closing tag that starts a line, or else the last before another such element opens."""
    start, tag = element.end, re.escape(element.tag)
    closing = None
    tags = re.compile(rf"(?m)(^[ \t]*)?</{tag}>|(?:^[ \t]*|(?<=>))<{tag}[ >]")
    for found in tags.finditer(text, start):
        if "</" not in found[0]:
            if closing:
                break
        elif found[1] is not None and not (found[1] == " " and text.startswith("\n ", found.end())):
            closing = found
            break
        elif compiled(r"(?m)(?:[ \t]*</?[\w-]+>)*[ \t]*$|\s*<").match(text, found.end()):
            closing = found
    return closing
