"""Finds what may be a file's name in prose. It goes by marks and shapes, never by a language.

The tree settles which of them are names. A name's look counts only where the tree cannot speak:
for a new file, for a text given without a tree, and to refuse a name that the tree lacks.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._text import compiled

_TAG = r"</?[A-Za-z][\w:=-]*(?: [^<>]*)?>|<!\[CDATA\[|\]\]>"
_IN_A_TAG = r"\b(?:name|src|href|path|file)=[\"']([^\"'<>]+)[\"']"
# What may stand around a name that is alone on its line: "### File: a.py (new)".
_LABEL = (
    r"(?i)^(?:#+|//|[-*>]|\d+\.)? *[*_]*(?:(?:(?:new )?file(?: ?name| ?path)?|path|step)?(?: \d+)?"
    r"[*_]*:[*_]* +|create (?=\S*[./]\S*$))"
    r"|^(?:(?:#+|//|[-*>]|\d+[.)]|<!--|/\*|={3,}|-{3,}) +){1,2}"
)
_TRAILER = (
    r" +(?:-->|\*/|={3,}|-{3,}|#+|\((?i:new|new file|created|modified|updated|edited|continued)\))$"
    r"|(?<=[a-z]):\d+(?:-\d+)?$"
)
_PATH = r"[^\s`*<>|=(){};,]*[\w)\]'\"]|\S*/\S*\.\w+"
_SPACED_PATH = r"[\w./-]+(?: [\w./()&-]+){1,5}\.\w{1,8}"
_MARKED = r"`([^`\n]+)`|\*\*([^*`\n]+)\*\*|\"([^\"`\n]+)\""
# Other scripts put no space around a name, so a word also ends where its ASCII does.
_WORD = r"[\w./+$@~](?:[\w./+$@~\\-]|:(?=[/\\]))*\w"
# In a sentence, only its folder or its suffix tells a file's name from `os.path`.
_FILE_LIKE = (
    r"(?!self\.|this\.|\S*//|(?:Node|Next|Vue|React)\.js$)(?:\S+[/\\]\S*\.[A-Za-z]\w*|\.\w[\w.-]*"
    r"|\S*[A-Z][a-z]+file|README|LICENSE|CHANGELOG"
    r"|[^=()]+\.(?:c|cc|cfg|conf|cpp|cs|css|go|h|hpp|html|ini|java|js|json|jsx|kt|lua|md|mod|php|py"
    r"|rb|rs|rst|scss|sh|sql|svelte|swift|toml|ts|tsx|txt|vue|xml|yaml|yml))"
)
_LIST_ITEM = r"(?:[-*]|\d+\.) "
_LONGEST_LINE, _LONGEST_NAME = 2000, 300


class Line:
    """A line of prose that is not blank, without its tags.

    Its `name` is the whole line, undecorated, if the tree could have such a file. It
    `looks_like_file` as "a.py" and "Edit a.py" do, and `is_a_name` if it cannot be a phrase too.
    """

    is_doubtful = False  # a name on it may be that of a quotation, or one of a list

    def __init__(self, text: str, distance: int, is_quoted: bool = False) -> None:
        self.text = text
        self.distance = distance  # how many such lines lie between it and the edit below
        self.is_quoted = is_quoted  # it is in a fence that holds no edit
        self.introduces = not is_quoted and (text[0] == "#" or ends_in_colon(text))  # what follows
        name = "" if is_quoted else undecorated(text)
        self.name = name if could_be_a_name(name) else ""
        self.looks_like_file = bool(self.name) and self._looks_like_file(name)
        self.is_a_name = self.looks_like_file and not may_be_a_phrase(name, text)

    def _looks_like_file(self, name: str) -> bool:
        line = self.text
        if " " in name:
            return is_spaced_path(name) and not ends_in_colon(line)
        if not compiled(_PATH).fullmatch(name) or (not name.isascii() and ends_in_colon(line)):
            return False
        if self.distance:
            is_bare = name == line and re.fullmatch(r"[a-z_][\w-]+\.[a-z]\w*", name) is not None
            return is_bare or is_file_like(name)
        is_word = name.isalpha() and not name.endswith("file") and not name.isupper()
        return not (is_word and (ends_in_colon(line) or (name != line and "`" not in line)))


def lines_above(prose: list[tuple[str, bool]]) -> Iterator[Line]:
    """The lines of the prose above an edit, the nearest first."""
    distance, is_over_a_quotation = 0, False
    for text, is_quoted in reversed(prose):
        lines = [each for line in text.split("\n") if (each := line[-_LONGEST_LINE:].strip())]
        if len(lines) == 3 and not distance and is_file_like(lines[1]):
            is_quoted = False  # a name may have a fence to itself
        for index, words in reversed(list(enumerate(lines))):
            if words.startswith(("```", "~~~")):
                words = name_on_fence(words.lstrip("`~")) or ""
            elif "<" in words:  # a name inside a tag is only a mention
                mentions = (f"({name})" for name in compiled(_IN_A_TAG).findall(words))
                words = " ".join([compiled(_TAG).sub("", words), *mentions]).strip()
            if words:
                line = Line(words, distance, is_quoted)
                line.is_doubtful = is_over_a_quotation or _is_in_a_list(lines, index, distance)
                yield line
                distance, is_over_a_quotation = distance + 1, is_quoted


def _is_in_a_list(lines: list[str], index: int, distance: int) -> bool:
    """A list of the files to change does not say which comes first."""
    if not compiled(_LIST_ITEM).match(lines[index]):
        return False
    near = lines[max(index - 1, 0) : index + 2]
    names = [line for line in near if re.match(_LIST_ITEM, line) and files_in(line)]
    return len(names) > 1 or (lines[index][0] in "-*" and distance > 0)


def ends_in_colon(line: str) -> bool:
    return line.rstrip("*`").endswith((":", "\uff1a"))


def ends_in(line: str, name: str) -> bool:
    return line.rstrip("`*:\uff1a").endswith(name)


def name_on_fence(info: str) -> str | None:
    """The name in "```src/a.py", "```python a.py", "```python:a.py" or 'title="a.py"'."""
    if "." not in info and "/" not in info:
        return None
    quoted = re.search(r"=([\"'])(.+?)\1", info)
    name = quoted[2] if quoted else re.split(r"[ :=]", info.strip())[-1].strip("\"'")
    return name if re.search(r"\w(?:/\w|\.[A-Za-z])", name) else None


def undecorated(line: str) -> str:
    """A line without the Markdown, the label or the comment marks around a name."""
    if compiled(r"[\w./-]*").fullmatch(line):
        return line
    if link := re.fullmatch(r"\[([^\]]+)\]\(\S*\):?", line):
        line = link[1]
    trailer = compiled(_TRAILER)
    name: str = trailer.sub("", (compiled(_LABEL).sub("", line) or line).rstrip(":"))
    name = str(trailer.sub("", name.strip("*").rstrip(":"))).strip("`")
    return name[1:-1] if name[:1] + name[-1:] in ('""', "''") and len(name) > 2 else name


def is_file_like(name: str) -> bool:
    return compiled(_FILE_LIKE).fullmatch(name) is not None


def words_in(line: str) -> list[str]:
    """All that could be a path: what marks set off, and each word outside them."""
    marked = ["".join(groups) for groups in compiled(_MARKED).findall(line)]
    paths = [name for name in marked if " " not in name and "/" in name and is_file_like(name)]
    for path in paths:
        line = line.replace(path, " ")
    words = compiled("(?a)" + _WORD).findall(line)
    if not line.isascii():
        words += (word for word in compiled(_WORD).findall(line) if max(word) < "\u0250")
        words = [word for word in words if not re.search(f"[\xc0-\u024f]{re.escape(word)}", line)]
    return list(dict.fromkeys([*filter(could_be_a_name, marked), *words]))


def files_in(line: str) -> list[str]:
    return [word for word in words_in(line) if " " not in word and is_file_like(word)]


def could_be_a_name(name: str) -> bool:
    """A sentence is not looked up in the tree."""
    is_sentence = " " in name and (name[-1] in ".!?," or name.count(" ") > 7)
    return 0 < len(name) < _LONGEST_NAME and not is_sentence


def is_spaced_path(name: str) -> bool:
    return compiled(_SPACED_PATH).fullmatch(name) is not None


def may_be_a_phrase(name: str, line: str) -> bool:
    """As "Edit main.py" may. Marks around a name, or a folder at its start, show that it is one."""
    has_words = " " in name or (not name.isascii() and re.search("[^\0-\u024f/][A-Za-z]", name))
    return bool(has_words) and not (f"`{name}`" in line or re.match(r"(?a)[\w.-]+/", name))
