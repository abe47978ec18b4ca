"""What a line opens or closes, and how far its block reaches.

No language is known. All of this goes by layout, and by words that many languages share.
"""

from __future__ import annotations

from collections.abc import Iterator

from ._text import BOM, compiled, line_end, line_start

_REACH = 100_000  # characters above a line, in which its scope is looked for
_WIDTH = 300  # of a line that is looked at

_OPENS = (
    r"(?:[:{(\[\\]|=>?|->|\b(?:do|then|else)|: [|>][-+]?|: &\w+)(?:\s+(?:#|//) .*)?$"
    r"|^<\w[^<]*(?<!/)>$|^(?:if|for|while|def|class)\b"
)
_NEEDS_BODY = (
    r"(?!#|//|\*|case |namespace ).*[{(\[]$"
    r"|(?:async )?(?:if|elif|else|for|while|def|class|try|except|finally|with)\b.*:$"
)
_CLOSES = r"[)\]}]|</|(?:end|fi|done|esac)$"
_DEFINES = r"(?:async |export |pub )*(?:def|class|func|function|fn) "
_GOES_ON = r"(?:end|fi|done|except|finally|rescue|ensure|ifn?def|ifn?eq|endif)\b|</"
_CONTROL = r"[}\s]*(?:if|elif|else|for|while|try|except|catch|finally|with|switch)\b"
_DEFINITION = (
    r"(?!(?:return|await|raise|throw|yield|new|assert|case|async (?:for|with))\b)"
    r"(?:func \(.*?\) |(?:[\w<>\[\]*&]+ )+)[*&]*\w+(?:::\w+)*(?=[(<]|:$| ?\{$)"
)
_SECTION = r"\[+[^\[\],]+\]+(?:\s+[#;].*)?$|#{2,6} \w|#(?:if|ifn?def|elif|else)\b"
_COMMENT = r"#(?![a-z\[!])|//|/\*|\*(?: |/|$)|--(?: |$)|<!--|;;? |% "
_TITLE = r"(?m)^(?:\[[^\n,=]+\]|#{2,6} .*|(?<![^\n]\n)# .*(?=\n\r?\n))\r?$"
# Lines whose indentation says nothing: comments, directives, and the end of a long signature.
_ASIDE = r"$|#|//|/?\*|--|[)\]{]|(?:public|private|protected):"
_UNNAMED = (
    r"[^\w\"']|(?:if|elif|else|for|while|do|try|except|catch|finally|with|switch|match|case"
    r"|default|return|raise|throw|await|yield|assert|new|async (?:for|with))\b(?!:\s*\S)"
)


def opens_block(key: str, following: str = "") -> bool:
    """Whether the next line may be deeper. A `key` is a line without its outer white space."""
    if key[:2] == "- " != following[:2]:  # an item of a list
        return True
    return bool(compiled(_OPENS).search(key)) or key.count("(") > key.count(")")


def needs_body(key: str) -> bool:
    """Whether the next line must be deeper, unless it closes the block."""
    return bool(compiled(_NEEDS_BODY).match(key))


def closes_block(key: str) -> bool:
    return bool(compiled(_CLOSES).match(key))


def is_control(key: str) -> bool:
    """Whether a line opens a branch or a loop, which has no name of its own."""
    return bool(compiled(_CONTROL).match(key))


def is_section(key: str) -> bool:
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
    if compiled(r"(?s)r?(\"\"\"|''')(?:(?!\1).)*\1|/\*(?:(?!\*/).)*\*/").fullmatch(whole):
        return True
    return all(compiled(_COMMENT).match(key) and not is_section(key) for key in keys)


def block_end(text: str, start: int, limit: int) -> int:
    """Where the block that the line at `start` opens ends, or `limit` if that comes first."""
    opening = compiled(r"\[|#{1,6}(?= )|[ \t]*").match(text, start)
    assert opening
    if opening[0] == "[":
        sibling = r"\n\["
    elif opening[0][:1] == "#":
        sibling = rf"\n#{{1,{len(opening[0])}}} "
    else:
        sibling = rf"\n[ \t]{{0,{len(opening[0])}}}(?!{_GOES_ON})[-\w$@\"'<]"
    # Anything may stand at the margin inside braces or a string, and a title inside a fence.
    if opening[0][:1] not in ("[", "#") and compiled(r"(?:.*[^\[(,\s]\s*|.*)\{\r?\n").match(
        text, start
    ):
        # If its brace is missing, the next definition ends it.
        ends = rf"\n[ \t]{{0,{len(opening[0])}}}(?:\}}|{_DEFINES})"
        closing = compiled(ends).search(text, start, limit)
        start = closing.start() if closing else limit
    found = compiled(sibling).search(text, start, limit)
    quote = "```" if opening[0][:1] == "#" else '"""'
    while found and text.count(quote, start, found.start()) % 2:
        if starts_definition(text[found.end() - 1 : found.end() + _WIDTH]):
            break
        start = text.find(quote, found.start(), limit) + len(quote)
        found = compiled(sibling).search(text, start, limit) if start >= len(quote) else None
    return found.start() + 1 if found else limit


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
    return bool(following and _depth(following[1] + "x") > _depth(line))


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
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
