"""What a line opens or closes, and how far its block reaches.

No language is known. All of this goes by layout, and by words that many languages share.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from ._text import BOM, compiled, indent_of, line_end, line_start

_REACH = 100_000  # characters above a line, in which its scope is looked for
_WIDTH = 300  # of a line that is looked at

# It ends in `:`, `{`, `=>` or `do`, is an opening tag, or starts with a word such as `if`.
_OPENS = (
    r"(?:[:{(\[\\]|=>?|->|\b(?:do|then|else)|: [|>][-+]?|: &\w+)(?:\s+(?:#|//) .*)?$"
    r"|^<\w[^<]*(?<!/)>$|^(?:if|elsif|unless|when|for|while|def|class|begin|rescue)\b"
)
_NEEDS_BODY = (
    r"(?!#|//|\*|case |namespace ).*[{(\[]$"
    r"|(?:async )?(?:if|elif|else|for|while|def|class|try|except|finally|with)\b.*:$"
)
_DEFINES = r"(?:async |export |pub )*(?:def|class|func|function|fn) "
# What a block's first line starts with, and whether it ends in "{" or has a lone one below it.
_OPENING = (
    r"(\[|#{1,6}(?= ))|([ \t]*)"
    r"(.*\n(?:(?<=\{\n)|(?<=\{\r\n)|(?<![\[(,]\n)(?<![\[(,]\r\n)\s*\{\r?\n))?"
)
_NAME_FIELD = (
    r"""[-{\s"']*(?:name|id|key|msgid(?= ))["']? ?[:= ] ?(?:["']|[\w./@-]+,?$)"""
    r"""|<(?:name|id|key|artifactId)>|["']--?\w[\w-]*["'],"""  # also in XML, and an option's
)
_STILL_INSIDE = r"(?:end|fi|done|except|finally|rescue|ensure|ifn?def|ifn?eq|endif)\b|</"
_CONTROL = r"[}\s]*(?:if|elif|else|for|while|try|except|catch|finally|with|switch)\b"
# Words, then a name before `(`, `<`, `:` or `{`: `def run(`, `int *run(`, `func (s *S) Run(`.
# Or a type whose brace is on the next line: `public class Reader : Base`.
_DEFINITION = (
    r"(?!(?:return|await|raise|throw|yield|new|assert|case|async (?:for|with))\b)"
    r"(?:(?:func \(.*?\) |(?:[\w<>\[\]*&?]+ )+)[*&]*\w+(?:::\w+)*(?=[(<]|:$| ?\{$)"
    r"|(?:[a-z]+ )*(?:class|struct|interface|enum) [A-Z]\w*(?=$| :| extends | implements ))"
)
_SECTION = r"\[+[^\[\],]+\]+(?:\s+[#;].*)?$|#{2,6} \w|#(?:if|ifn?def|elif|else)\b"
# A word that touches its `#` may also be a directive, a selector or a private field.
_DIRECTIVE = r"(?:include|import|define|undef|endif|pragma|error|warning|line|(?:end)?region)\b"
_COMMENT = (
    rf"#(?![\[!]|{_DIRECTIVE}|[a-z].*[{{}},;]$)|//|\{{?/\*|\*(?: |/|$)|--(?: |$)|<!--|;;? |% "
)
_TITLE = r"(?m)^(?:\[[^\n,=]+\]|#{2,6} .*|(?<![^\n]\n)# .*(?=\n\r?\n))\r?$"
# Lines whose indentation says nothing: comments, directives, and the end of a long signature.
_ASIDE = r"$|#|//|/?\*|--|[)\]{]|(?:public|private|protected):"
_UNNAMED = (
    r"[^\w\"']|(?:if|elif|else|for|while|do|try|except|catch|finally|with|switch|match|case"
    r"|default|return|raise|throw|await|yield|assert|new|async (?:for|with))\b(?!:\s*\S)"
)


def opens_block(key: str, following: str = "") -> bool:
    """Whether the next line may be deeper. A `key` is a line without its outer white space."""
    if key[:2] == "- " and following[:2] != "- ":  # an item of a list
        return True
    return bool(compiled(_OPENS).search(key)) or key.count("(") > key.count(")")


def needs_body(key: str) -> bool:
    """Whether the next line must be deeper, unless it closes the block."""
    return bool(compiled(_NEEDS_BODY).match(key))


def closes_block(key: str) -> bool:
    return bool(compiled(r"[)\]}]|</|(?:end|fi|done|esac)$").match(key))


def continues_block(line: str) -> bool:
    """An `else` or a lone `{` belongs to a line above that is at its own depth."""
    return bool(re.match(r"[}\s]*(?:else|elif|elsif|except|catch|finally)\b|\s*\{\s*$", line))


def is_name_field(key: str) -> bool:
    """Such as `- name: build`, `"id": "a7"` or `<artifactId>`."""
    return bool(compiled(_NAME_FIELD).match(key))


def is_title(line: str, below: str) -> bool:
    """Whether a line heads what follows without indenting it: a title, or a list's key."""
    if line.rstrip().endswith(":") and below.startswith(indent_of(line) + "- "):
        return True
    is_underlined = compiled(r"([-=~^])\1\1+").fullmatch(below.strip())
    return bool(is_underlined) or (line[:2] == "# " and below.isspace())


def is_control(key: str) -> bool:
    """Whether a line opens a branch or a loop, which has no name of its own."""
    return bool(compiled(_CONTROL).match(key))


def is_section(key: str) -> bool:
    """Such as `[server]`, `## Usage` or `#ifdef`."""
    return bool(compiled(_SECTION).match(key))


def starts_definition(key: str) -> bool:
    return bool(compiled(rf"@\w|{_DEFINES}").match(key))


def defined_name(key: str) -> str:
    """A definition's line up to the end of its name, such as `def run`; empty for other lines."""
    found = None if is_control(key) else compiled(_DEFINITION).match(key[:_WIDTH])
    return found[0] if found else ""


def are_comments(keys: list[str]) -> bool:
    """Whether a run of lines holds nothing but comments, or is one docstring."""
    whole = "\n".join(keys)
    if compiled(r"(?s)r?(\"\"\"|''')(?:(?!\1).)*\1|\{?/\*(?:(?!\*/).)*\*/\}?").fullmatch(whole):
        return True
    return all(compiled(_COMMENT).match(key) and not is_section(key) for key in keys)


def block_end(text: str, start: int, limit: int) -> int:
    """Where the block that the line at `start` opens ends, or `limit` if that comes first."""
    opening = compiled(_OPENING).match(text, start)
    assert opening
    mark, indent, brace = opening.groups()
    if brace:  # anything may stand at the margin before its closing brace, but no definition
        closing = compiled(rf"\n[ \t]{{0,{len(indent)}}}(?:\}}|{_DEFINES})").search(
            text, start, limit
        )
        start = closing.start() if closing else limit
    sibling, quote = _sibling(mark or indent)
    while found := sibling.search(text, start, limit):
        end = found.start()
        is_in_string = text.count(quote, start, end) % 2
        if not is_in_string or starts_definition(text[found.end() - 1 : found.end() + _WIDTH]):
            return end + 1
        if (closed := text.find(quote, end, limit)) < 0:
            break
        start = closed + len(quote)
    return limit


@cache
def _sibling(opening: str) -> tuple[re.Pattern[str], str]:
    """The lines that end a block which starts so, and the quote inside which they do not."""
    if opening == "[":
        return re.compile(r"\n\["), '"""'
    if opening[:1] == "#":
        return re.compile(rf"\n#{{1,{len(opening)}}} "), "```"
    margin = rf"\n(?![ \t]{{{len(opening) + 1}}})[ \t]*"
    return re.compile(rf"{margin}(?=[-\w$@\"'<])(?!{_STILL_INSIDE})."), '"""'


def is_last_definition(text: str, start: int, position: int) -> bool:
    """Whether the line at `start` is a Python definition, and the last one before a position.

    Many writers name that one, as git does, even where its block has ended.
    """
    definition = r"[ \t]*(?:async )?(?:def|class) \w+[(:]"
    is_one = compiled(definition).match(text, start)
    return bool(is_one) and not compiled("\n" + definition).search(
        text, block_end(text, start, position) - 1, position
    )


def is_diffs_heading(text: str, start: int, position: int) -> bool:
    """Whether `diff -p` would name the line at `start`: the last one that starts with a letter."""
    starts = compiled(r"(?m)^[A-Za-z$_]")
    return bool(starts.match(text, start)) and not starts.search(text, start + 1, position)


def has_block(text: str, start: int) -> bool:
    """Whether the line at `start` has lines under it, deeper ones or those of its section."""
    below = line_end(text, start)
    line = text[start:below]
    if compiled(r"\[.*\]\s*$|#{2,6} \w").match(line):
        return True
    following = compiled(r"(?:[ \t]*\{?\r?\n)*([ \t]*)\S").match(text, below)
    return bool(following and len(following[1].expandtabs()) > _depth(line))


def scopes(text: str, position: int) -> list[str]:
    """The lines that open the definitions around a position, innermost first.

    Failing a definition, they are the keys above it, or else the title of its section.
    """
    start = line_start(text, position)
    above = text[line_start(text, start - _REACH) if start > _REACH else 0 : start]
    above = above[-2 * _REACH :].removeprefix(BOM)
    own = compiled(r"(?m)^.*\S").search(text[start : start + _WIDTH])
    openers = _openers(above, _depth(own[0]) if own else 0)
    named = [key for key in openers if not compiled(_UNNAMED).match(key)]
    definitions = [key for key in named if defined_name(key) or (")" in key and key[-1] == "{")]
    return definitions or named or [key.strip() for key in compiled(_TITLE).findall(above)[-1:]]


def _openers(above: str, depth: int) -> Iterator[str]:
    """Each line that is indented less than all those after it, from the nearest outward."""
    is_like_c = compiled(r";\r?\n").search(above) and compiled(r"\{\r?\n").search(above)
    for line in reversed(above.split("\n") if depth else ()):
        if _depth(line) < depth and not compiled(_ASIDE).match(line.strip()):
            if is_like_c and compiled(r"\w+:\s*").fullmatch(line):
                continue  # a label for goto
            yield line.strip()
            if not (depth := _depth(line)):
                return


def _depth(line: str) -> int:
    return len(indent_of(line).expandtabs())
