"""Finds the file name in the prose above an edit that has no header of its own."""

from __future__ import annotations

import re

from .._errors import unreadable

_FENCE = re.compile(r"(?:`{3,}|~{3,})(.*)|</?(?:source|code|pre|codeblock|sourcecode|diff)>")
_LABEL = re.compile(
    r"(?i)^(?:#+|//|[-*>]|\d+\.)? *[*_]*(?:file(?:name|path)?|path)?[*_]*:[*_]* +"
    r"|^(?:#+|//|[-*>]|\d+\.) +"
)
_PATH = re.compile(r"[^\s`*<>|\"=(){};,]*[\w)\]]")
_SPACED_PATH = re.compile(r"[\w./-]+(?: [\w./()-]+){1,3}\.\w{1,8}")
# In a sentence, only its folder or its suffix tells a file's name from `os.path`.
_DOTTED = r"(?<![\w./:-])(?![A-Z][a-z]+\.js\b)[\w./-]*\w\.[A-Za-z]\w{0,7}(?![\w(/]|\.\w)"
_SUFFIXES = (
    "c cc cfg conf cpp cs css go h hpp html ini java js json jsx kt lua md php py rb rs rst scss "
    "sh sql svelte swift toml ts tsx txt vue xml yaml yml"
)
_INTRODUCTION = r"(?i)(?:^|\b(?:in|to|edit|update|modify|change|create|add|file|path))\W*$"


def path_above(text: str, start: int, end: int, previous: str | None) -> str | None:
    """The file that the text from `start` to `end` names, if it names one.

    Raises `ParseError` if it may or may not mean another file than the `previous`.
    """
    lines = [line.strip() for line in text[max(start, end - 2000) : end].split("\n")]
    lines = list(filter(None, lines))[-4:]
    while lines:
        if tagged := re.search(r"<path>(.+)</path>", lines[-1]):
            return tagged[1].strip()
        if not (fence := _FENCE.fullmatch(lines[-1])):
            break
        info = re.split(r"[ :=]", fence[1] or "")[-1].strip("\"'")
        if re.search(r"\w[./]\w", info):
            return info
        lines.pop()
    if not lines:
        return None
    if name := _name_alone(lines[-1]):
        return name
    names = _mentioned(lines[-1], previous)
    if not names:
        above = _name_alone(lines[-2]) if len(lines) > 1 else None
        return above if above and _mentioned(above, previous) else _quoted(lines[-1], previous)
    sentence = re.split(r"[.!?] ", lines[-1])[-1]
    introduced = [
        name
        for name in names
        if name in sentence and re.search(_INTRODUCTION, sentence[: sentence.index(name)])
    ]
    if len(names) == 1 and (previous is None or lines[-1].endswith(f"`{names[0]}`:")):
        return names[0]
    if previous and all(f"/{previous}".endswith(f"/{name}") for name in names):
        return previous
    if len(introduced) == 1:
        return introduced[0]
    why = "cannot tell which file this edit is for; put its name alone on the line above"
    raise unreadable(why, text, end)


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


def _mentioned(line: str, previous: str | None) -> list[str]:
    suffixes = [*_SUFFIXES.split(), (previous or "").rpartition(".")[2]]
    dotted = dict.fromkeys(re.findall(_DOTTED, line))
    return [name for name in dotted if "/" in name or name.rpartition(".")[2] in suffixes]


def _quoted(line: str, previous: str | None) -> str | None:
    """A name of an unusual kind counts if it ends an introduction, or nothing else names a file."""
    quoted: list[str] = re.findall(r"`([^\s`()]*\w[./]\w[^\s`()]*)`", line)
    if not quoted:
        return None
    before, _, after = line.rpartition(f"`{quoted[-1]}`")
    is_named = previous is None or (after == ":" and re.search(_INTRODUCTION, before))
    return quoted[-1] if is_named else None
