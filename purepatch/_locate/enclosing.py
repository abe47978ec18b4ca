"""Names the definition or section that holds a line, in any language. For messages only."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._text import BOM, line_start

_REACH = 100_000  # characters above the line
_WIDTH = 300  # of a line that is looked at
# Lines whose indentation says nothing: comments, directives, and the end of a long signature.
_ASIDE = re.compile(r"$|#|//|/?\*|--|[)\]{]|(?:public|private|protected):")
_STATEMENT = re.compile(
    r"\W|(?:if|elif|else|for|while|do|try|except|catch|finally|with|switch|match|case|default"
    r"|return|raise|throw|await|yield|assert|new|async (?:for|with))\b(?!:\s*\S)"
)
_DEFINITION = re.compile(
    r"(?:[\w()]+ )*(?:def|class|function|func|fn|fun|sub|struct|enum|interface|trait|impl|module"
    r"|namespace|type)\b[ *<]+[\w(]"
    r"|[\w<>\[\],:*&~ ]+ [*&]*[\w:~]+ ?\("  # a type, then a name
    r"|[\w:~]+ ?\(.*\).*\{$|.*(?:=>|\bfunction\b.*) ?\{$"
)
_SECTION = re.compile(r"(?m)^(?:\[[^\n,=]+\]|#{2,6} .*|(?<![^\n]\n)# .*(?=\n\r?\n))\r?$")


def definition_above(text: str, position: int) -> str:
    """The opening line, without its indentation. Failing a definition, a key or a heading."""
    start = line_start(text, position)
    above = text[line_start(text, start - _REACH) if start > _REACH else 0 : start]
    above = above[-2 * _REACH :].removeprefix(BOM)
    own = re.search(r"(?m)^.*\S", text[start : start + _WIDTH])
    openers = [
        line
        for line in _openers(above, _depth(own[0]) if own else 0)
        if line[0] in "\"'" or not _STATEMENT.match(line)
    ]
    definitions = (line for line in openers if _DEFINITION.match(line[:_WIDTH]))
    nearest = next(definitions, None) or next(iter(openers or _SECTION.findall(above)[-1:]), "")
    return nearest.strip()


def _openers(above: str, depth: int) -> Iterator[str]:
    """Each line that is indented less than all those after it, from the nearest outward."""
    is_like_c = re.search(r";\r?\n", above) and re.search(r"\{\r?\n", above)
    for line in reversed(above.split("\n") if depth else ()):
        if _depth(line) < depth and not _ASIDE.match(line.strip()):
            if is_like_c and re.fullmatch(r"\w+:\s*", line):
                continue  # a label for goto
            yield line.strip()
            if not (depth := _depth(line)):
                return


def _depth(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
