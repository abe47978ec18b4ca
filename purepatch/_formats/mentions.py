"""Finds the file name in the prose above an edit that has no header of its own."""

from __future__ import annotations

import re

_FENCE = re.compile(r"(?:`{3,}|~{3,})(.*)|</?(?:source|code|pre|codeblock|sourcecode|diff)>")
_LABEL = re.compile(
    r"(?i)^(?:#+|//|[-*>]|\d+\.)? *[*_]*(?:file(?:name|path)?|path)?[*_]*:[*_]* +"
    r"|^(?:#+|//|[-*>]|\d+\.) +"
)
_PATH = re.compile(r"[^\s`*<>|\"=(){};,]*[\w)\]]")
_SPACED_PATH = re.compile(r"[\w./-]+(?: [\w./()-]+){1,3}\.\w{1,8}")
_WORD = r"`([^`]+)`|([\w./+$@~][\w./+$@~-]*\w)"
# In a sentence, only its folder or its suffix tells a file's name from `os.path`.
_FILE_LIKE = (
    r"(?!self\.|this\.|//|(?:Node|Next|Vue|React)\.js$)(?:\S+/\S*\.\w+|\.\w+|\S*[A-Z][a-z]+file"
    r"|[^=()]+\.(?:c|cc|cfg|conf|cpp|cs|css|go|h|hpp|html|ini|java|js|json|jsx|kt|lua|md|mod|php|py"
    r"|rb|rs|rst|scss|sh|sql|svelte|swift|toml|ts|tsx|txt|vue|xml|yaml|yml))"
)
# The words just before a name that make it the file to edit, and those that only suggest it.
_NAMING = (
    r"(?i)(?:(?:^|[.,:] )\W*(?:(?:and|then|next|now|also|finally|first),? )*(?:in|changes to|)"
    r"|\b(?:edit|update|modify|create|file|path|new)(?: an?| the)?)\W*$"
)
_SUGGESTING = r"(?<!like)(?<!as) (?:in|into|to)(?: the)?\W*$"


def names_above(
    text: str, start: int, end: int, previous: str | None, creates: bool = False
) -> tuple[str | None, tuple[str, ...]]:
    """The file that the text from `start` to `end` names, if any, and others that it may mean.

    `previous` is the file of the edit before.
    """
    lines = [line.strip() for line in text[max(start, end - 2000) : end].split("\n")]
    lines = list(filter(None, lines))[-4:]
    while lines:
        if tagged := re.search(r"<path>(.+)</path>", lines[-1]):
            return tagged[1].strip(), ()
        if not (fence := _FENCE.fullmatch(lines[-1])):
            break
        info = re.split(r"[ :=]", fence[1] or "")[-1].strip("\"'")
        if re.search(r"\w(?:/\w|\.[A-Za-z])", info):
            return info, ()
        lines.pop()
    if not lines:
        return None, ()
    if name := _name_alone(lines[-1]):
        return name, ()
    line, found = lines[-1], _mentions(lines[-1], previous, creates)
    for name, before, _ in found:
        if re.search(_NAMING, before) and (before.strip() or len(found) == 1):
            return name, ()
    above = _name_alone(lines[-2]) if len(lines) > 1 else None
    if above and re.fullmatch(_FILE_LIKE, above):
        return above, ()
    if found and found[-1][2].strip("`*") == ":":
        name, before, _ = found[-1]
        if re.search(_SUGGESTING, before) or (previous is None and line.endswith("`:")):
            return name, (previous,) if previous and not creates else ()
    return None, tuple(name for name, _, _ in found)


def _mentions(line: str, previous: str | None, creates: bool) -> list[tuple[str, str, str]]:
    """Each name in a sentence that may be a file's, with the text before and after it."""
    suffix = previous[previous.rindex(".") :] if previous and "." in previous else None
    mentions = []
    for word in re.finditer(_WORD, line):
        name, before = word[1] or word[2], line[: word.start()]
        # With nothing else to go by, a quoted name counts whatever its suffix.
        is_quoted = word[1] and (creates or previous is None) and re.fullmatch(r"\S+\.\w+", name)
        if is_quoted or re.fullmatch(_FILE_LIKE, name) or (suffix and name.endswith(suffix)):
            if previous and f"/{previous}".endswith(f"/{name}") and not creates:
                name = previous
            mentions.append((name, before, line[word.end() :]))
    return mentions


def _name_alone(line: str) -> str | None:
    if link := re.fullmatch(r"\[([^\]]+)\]\(\S*\):?", line):
        line = link[1]
    name = _LABEL.sub("", line) or line
    is_marked = name != line or name[0] in "`*"
    introduces = name.rstrip("*`")[-1:] == ":"
    name = name.rstrip(":").strip("*").rstrip(":").strip("`")
    if _PATH.fullmatch(name) or re.fullmatch(r"\S*/\S*\.\w+", name):
        is_word = name.isalpha() and not name.endswith("file") and not name.isupper()
        if not (is_word and (introduces or (is_marked and "`" not in line))):
            return name
    if _SPACED_PATH.fullmatch(name) and not introduces and not re.match(r"[A-Z][a-z]+ [a-z]", name):
        return name
    return None
