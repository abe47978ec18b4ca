"""Reads an element of a reply's tags into plain values, as if it were JSON.

This is not XML: models escape nothing, so a text may hold tags, even its own.
"""

from __future__ import annotations

import re
from textwrap import dedent

from ..._text import compiled
from ..arguments import Call, changes, role_of
from ..marks import DRAFT_TAG
from ..reply import DEEPEST

# After a quote, prose only speaks of a tag; but an element's text may end in a quote.
_UNQUOTED = r"(?:(?<![`'\"])|(?=</[\w:.-]+>(?![`'\"])))"
# The groups: a closing slash, the tag, the `x` of `<function=x>`, and the attributes.
TAG = _UNQUOTED + r"<(/?)([^\W\d][\w:.-]*)(?:=([\w.-]+))?(\s[^<>]{0,400}|/)?>"
TEXTS = ("old", "new", "content", "insert_text")  # the roles whose text is taken as it stands
_ATTRIBUTE = r"([\w-]+)=(?:\"([^\"]*)\"|'([^']*)'|([\w./-]*\w))"
_LABELS = ("lang", "class", "href", "xmlns", "format", "version", "n", "number", "index")
# A `type` that only says what an element holds. Any other may say what to do with it.
_KINDS = "file|text|string|code|(git.)?diff|patch|unified|search.replace"
_CDATA = r"(?s)\s*<!\[CDATA\[(.*)\]\]>\s*"
_NAMED = ("invoke", "function", "tool", "tool_call", "tool_use")  # by an attribute
Pairs = list[tuple[str, str]]


class Element:
    """From its opening tag. `<parameter name="x">` and `<function=x>` have the `name` x."""

    is_markup = False  # it begins or ends its line, as a tag that prose speaks of does not
    is_fenced = False
    edits_before = progress_before = 0  # of the reply, when it opened

    def __init__(self, found: re.Match[str]) -> None:
        self.tag = self.name = found[2]
        self.start, self.end = found.span()
        self.is_empty = found[0].endswith("/>")
        self.attributes = _attributes(found[4]) if "=" in (found[4] or "") else {}
        if "param" in self.tag or self.tag.rpartition(":")[2] in _NAMED:
            self.name = found[3] or self.attributes.pop("name", self.tag)
        elif self.tag == "file" and "name" in self.attributes:
            self.attributes["path"] = self.attributes.pop("name")
        self.path = Call(self.attributes).path if self.attributes else None
        self.tool = self._tool(found.string)

    def _tool(self, text: str) -> str:
        """The tool that the tag calls, as `apply_diff` does and `rejected_patch` does not."""
        first, _, rest = self.tag.partition("_")
        if "param" in self.tag or role_of(self.tag) or role_of(rest) == "remark":
            return ""
        if self.tag == "tool_call" and (word := compiled(r"\w+").match(text, self.end)):
            return str(word[0])  # as GLM has it
        is_verb = rest and (changes(first) or rest.startswith(("replace", "and_replace", "edit")))
        return self.name if is_verb or self.name != self.tag else ""


def _attributes(text: str) -> dict[str, str]:
    """Those that may be arguments. One with no value is a flag."""
    pairs = [(key, "".join(value)) for key, *value in re.findall(_ATTRIBUTE, text)]
    pairs += ((flag, "true") for flag in re.findall(r"\w+", re.sub(_ATTRIBUTE, "", text)))
    pairs = [(key, value) for key, value in pairs if key not in _LABELS]
    return {k: v for k, v in pairs if not (k == "type" and re.fullmatch(_KINDS, v))}


def children(text: str, position: int, parent: str) -> tuple[Pairs, int]:
    """The names and texts of the whole elements that follow one another, and where they end."""
    pairs: Pairs = []
    while (found := compiled(r"\s*" + TAG).match(text, position)) and not found[1]:
        child = Element(found)
        if child.path or child.is_empty or not (closing := _end_of_child(text, child, parent)):
            break
        if not compiled(DRAFT_TAG).match(f"<{child.tag}>"):
            inside = text[child.end : closing.start()]
            pairs.append((child.name, _text_of(inside, child, found[3] is not None)))
            if role_of(child.tag) not in ("", "remark"):  # as in <content mode="append">
                pairs += child.attributes.items()
        position = closing.end()
    return pairs, position


def as_values(pairs: Pairs, depth: int = 0) -> object:
    """One call's arguments, or a list. A name that comes again begins another edit of the file."""
    calls: list[dict[str, object]] = [{}]
    for key, text in pairs:
        is_text = role_of(key) in TEXTS or depth > DEEPEST
        inner, end = ([], 0) if is_text else children(text, 0, "")
        if key in calls[-1]:
            calls.append({k: v for k, v in calls[-1].items() if role_of(k) == "path"})
        calls[-1][key] = as_values(inner, depth + 1) if inner and not text[end:].strip() else text
    values = [value for call in calls for value in call.values()]
    is_a_list = values and not any(isinstance(value, str) for value in values)  # as <edits> is
    return values if is_a_list else calls if len(calls) > 1 else calls[0]


def _end_of_child(text: str, child: Element, parent: str) -> re.Match[str] | None:
    """The closing tag that balances, and after which the call goes on or ends."""
    tag, outer, is_named = re.escape(child.tag), re.escape(parent), child.name != child.tag
    if role_of(child.name) not in TEXTS and not is_named:
        if short := re.compile(rf"[^<\n]*(</{tag}>)").match(text, child.end):
            return re.compile(f"</{tag}>").match(text, short.start(1))
    sibling = rf"<{tag}[ =]" if is_named else "<[A-Za-z]"
    follows = re.compile(rf"\s*(?:(</{outer}>)|{sibling}|\Z)" if parent else r"()")
    in_cdata = compiled(r"\s*<!\[CDATA\[").match(text, child.end)
    depth, may_be_run_on = 1, False  # into the next argument or call, having lost its closing tag
    for found in re.compile(rf"</{tag}>|<({tag})[ =>]|<({outer})[ =>]").finditer(text, child.end):
        if found[0][1] != "/":
            if depth <= 0 and not in_cdata:  # its end has gone by, and this is a later argument
                return None
            depth += 1 if found[1] else 0
            may_be_run_on = may_be_run_on or bool(found[2]) or text[found.start() - 1] == "\n"
            continue
        depth -= 1
        ends_cdata = text[found.start() - 9 : found.start()].rstrip().endswith("]]>")
        if (ends_cdata or not in_cdata) and (after := follows.match(text, found.end())):
            ends_call = after[1] and not (is_named or may_be_run_on)
            if depth <= 0 or in_cdata or ends_call:
                return found
    return None


def _text_of(inside: str, element: Element, has_added_break: bool) -> str:
    role = role_of(element.name)
    text = value_of(inside, is_whole=role == "content")
    if role not in TEXTS:
        return text if "\n" in text.strip() else text.strip()
    # Qwen's `<parameter=x>` adds a line break after any text. A file keeps its last one.
    is_added = has_added_break and (role != "content" or text.endswith("\n\n"))
    return text.removesuffix("\n") if is_added else text


def value_of(text: str, is_whole: bool = False) -> str:
    """What an element holds. If its tags stand on their own lines, it is the lines between.

    If the text `is_whole`, as a file's is, and all its lines are indented too, that is layout.
    """
    if cdata := re.fullmatch(_CDATA, text):
        text = cdata[1].replace("]]]]><![CDATA[>", "]]>")
    if opening := re.match(r"[ \t]*\r?\n", text):
        text, margin = text[opening.end() :], text.rpartition("\n")[2]
        if margin and not margin.strip(" \t"):  # the closing tag is indented
            is_laid_out = is_whole and not re.search(rf"(?m)^(?!{margin}|[ \t]*$)", text)
            text = dedent(text) if is_laid_out else text.removesuffix(margin)
    return text


def end_of_wrapper(text: str, start: int, name: str) -> re.Match[str] | None:
    """The closing tag that starts a line, or else the last before another such element opens."""
    tag, closing = re.escape(name), None
    tags = re.compile(rf"(?m)(?P<indent>^[ \t]*)?</{tag}>|(?:^[ \t]*|(?<=>))<{tag}[ =>]")
    for found in tags.finditer(text, start):
        is_context = found["indent"] == " " and text.startswith("\n ", found.end())  # of a diff
        if "</" not in found[0]:
            if closing:
                break
        elif found["indent"] is not None and not is_context:
            return found
        elif compiled(r"(?m)(?:[ \t]*</?[\w-]+>)*[ \t]*$|\s*<").match(text, found.end()):
            closing = found
    return closing
