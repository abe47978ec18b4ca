"""Finds what may be a file's name in the prose above an edit that has no header of its own.

The tree settles which of them are names. A name's look counts only where the tree cannot speak:
for a new file, for a text given without a tree, and to refuse a name that the tree lacks.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from .._model import EITHER, LIKELY, NAMED, PASSING, Mention

Line = tuple[str, bool]  # a line of prose, and whether it is inside a fence that holds no edit

_FENCE = r"(?:`{3,}|~{3,})(.*)"
_TAG = r"</?[A-Za-z][\w:=-]*(?: [^<>]*)?>|<!\[CDATA\[|\]\]>"
_IN_A_TAG = r"\b(?:name|src|href|path|file)=[\"']([^\"'<>]+)[\"']"
_LABEL = (
    r"(?i)^(?:#+|//|[-*>]|\d+\.)? *[*_]*(?:(?:new )?file(?: ?name| ?path)?|path|step)?(?: \d+)?"
    r"[*_]*:[*_]* +|^(?:(?:#+|//|[-*>]|\d+[.)]|<!--|/\*|={3,}|-{3,}) +){1,2}"
)
_TRAILER = (
    r" +(?:-->|\*/|={3,}|-{3,}|#+|\((?i:new|new file|modified|updated|edited|continued)\))$"
    r"|(?<=[a-z]):\d+(?:-\d+)?$"
)
_PATH = r"[^\s`*<>|=(){};,]*[\w)\]'\"]|\S*/\S*\.\w+"
_SPACED_PATH = r"[\w./-]+(?: [\w./()&-]+){1,5}\.\w{1,8}"
_WORD = r"`([^`]+)`|\*\*([^*`]+)\*\*|\"([^\"`]+)\"|([\w./+$@~](?:[\w./+$@~\\-]|:(?=[/\\]))*\w)"
# In a sentence, only its folder or its suffix tells a file's name from `os.path`.
_FILE_LIKE = (
    r"(?!self\.|this\.|//|(?:Node|Next|Vue|React)\.js$)(?:\S+[/\\]\S*\.\w+|\.\w[\w.-]*"
    r"|\S*[A-Z][a-z]+file|README|LICENSE|CHANGELOG"
    r"|[^=()]+\.(?:c|cc|cfg|conf|cpp|cs|css|go|h|hpp|html|ini|java|js|json|jsx|kt|lua|md|mod|php|py"
    r"|rb|rs|rst|scss|sh|sql|svelte|swift|toml|ts|tsx|txt|vue|xml|yaml|yml))"
)
# The words just before a name that make it the file to edit, and those that only suggest it.
_NAMING = (
    r"(?i)(?:(?:^|[.,:] )\W*(?:(?:and|then|next|now|also|finally|first),? )*(?:in|changes to|)"
    r"|\b(?:edit|update|modify|create|file|path|new)(?: an?| the)?)\W*$"
)
_SUGGESTING = r"(?:(?<!like)(?<!as) (?:in|into|to|for)|\bFor)(?: the)?\W*$"
_LONGEST_LINE, _LONGEST_NAME = 2000, 300
_MOST_MENTIONS = 200


def mentions_in(lines: Sequence[Line], previous: str | None, creates: bool) -> list[Mention]:
    """The nearest first. `previous` is the file of the edit before."""
    found: list[Mention] = []
    distance = 0  # in lines that say something
    heads_quote = False
    for index in range(len(lines) - 1, -1, -1):
        line, is_quoted = lines[index]
        line = line[-_LONGEST_LINE:]
        if is_tagged := "<" in line and re.search(_TAG, line) is not None:
            found += (Mention(name, EITHER, False) for name in re.findall(_IN_A_TAG, line))
            line = re.sub(_TAG, "", line)
        line = line.strip()
        if not line:
            continue
        if fence := re.fullmatch(_FENCE, line):
            if name := name_on_fence(fence[1]):
                found.append(Mention(name, EITHER if distance else NAMED, True))
        elif is_quoted and (distance or _continues(lines, index)):
            found += _in_quote(line, EITHER if not distance else PASSING)
            distance, heads_quote = distance + 1, True
        else:
            heads_quote = heads_quote or _is_in_a_list(lines, index, distance)
            is_adjacent = not (distance or is_quoted or is_tagged)
            alone = _alone(line, EITHER if heads_quote else NAMED, is_adjacent)
            if distance == 1 and any(each.looks_like_file for each in alone):
                found = [_weakened(each) for each in found]  # one line explains the name above it
            if is_lone := any(each.looks_like_file and " " not in each.name for each in alone):
                found += alone
            else:
                named = _in_sentence(line, previous, creates, distance, heads_quote)
                found += [each for each in alone if not each.looks_like_file] + named
                if not any(each.weight >= LIKELY or each.name == previous for each in named):
                    found += [each for each in alone if each.looks_like_file]
                else:
                    found[:0] = [Mention(each.name, each.weight, False) for each in alone]
            if is_lone and not heads_quote:
                break
            distance, heads_quote = distance + 1, is_quoted
        if len(found) > _MOST_MENTIONS:  # any of the rest could be a name, so none is carried over
            return [*found, Mention("", NAMED, True)]
    return found


def weighed(
    mentions: Sequence[Mention], previous: str | None, exists: Callable[[Mention], bool]
) -> tuple[str | None, list[Mention]]:
    """The file that the prose makes likeliest, and the others that it may mean."""
    others: list[Mention] = []
    for mention in mentions:
        if mention.weight == NAMED and exists(mention):
            previous = mention.name
            others = [each for each in others if each.weight > PASSING]
            break
        if mention.weight >= LIKELY and mention.looks_like_file and not exists(mention):
            if not any(map(exists, others)):
                return mention.name or None, []  # it is missing, and no other may stand in
        elif mention.weight < NAMED:
            others.append(mention)
    others = [each for each in others if each.name != previous and exists(each)]
    for mention in others:
        if mention.weight == LIKELY:
            rest = [each for each in others if each.name != mention.name]
            return mention.name, rest + ([Mention(previous, PASSING, True)] if previous else [])
    return previous, others


def name_on_fence(info: str) -> str | None:
    """The name in "```src/a.py", "```python a.py", "```python:a.py" or 'title="a.py"'."""
    quoted = re.search(r"=([\"'])(.+?)\1", info)
    name = quoted[2] if quoted else re.split(r"[ :=]", info.strip())[-1].strip("\"'")
    return name if re.search(r"\w(?:/\w|\.[A-Za-z])", name) else None


def undecorated(line: str) -> str:
    """A line without the Markdown, the label or the comment marks around a name."""
    if link := re.fullmatch(r"\[([^\]]+)\]\(\S*\):?", line):
        line = link[1]
    name = re.sub(_TRAILER, "", (re.sub(_LABEL, "", line) or line).rstrip(":"))
    name = re.sub(_TRAILER, "", name.strip("*").rstrip(":")).strip("`")
    return name[1:-1] if name[:1] + name[-1:] in ('""', "''") and len(name) > 2 else name


def is_file_like(name: str) -> bool:
    return re.fullmatch(_FILE_LIKE, name) is not None


def files_in(sentence: str) -> list[str]:
    words = (word[word.lastindex or 0] for word in re.finditer(_WORD, sentence))
    return [word for word in words if is_file_like(word)]


def could_be_a_name(name: str) -> bool:
    """A sentence is not looked up in the tree."""
    is_sentence = " " in name and (name[-1] in ".!?," or name.count(" ") > 7)
    return 0 < len(name) < _LONGEST_NAME and not is_sentence


def is_spaced_path(name: str) -> bool:
    return re.fullmatch(_SPACED_PATH, name) is not None


def may_be_a_phrase(name: str, prose: str) -> bool:
    """As "Edit main.py" is, and "Release notes.md" is not. Marks around a name tell them apart."""
    first, _, rest = name.partition(" ")
    is_marked = f"`{name}`" in prose or f"*{name}*" in prose
    return first.istitle() and first.isalpha() and rest[:1].islower() and not is_marked


def _weakened(mention: Mention) -> Mention:
    weight = EITHER if mention.weight == NAMED else PASSING
    return Mention(mention.name, weight, mention.looks_like_file)


def _is_in_a_list(lines: Sequence[Line], index: int, distance: int) -> bool:
    """A list of the files to change does not say which comes first."""
    near = [line for line, _ in lines[max(index - 1, 0) : index + 2]]
    items = [line for line in near if re.match(r"\s*(?:[-*]|\d+\.) ", line)]
    names = [line for line in items if is_file_like(undecorated(line.strip()))]
    is_bullet = lines[index][0].lstrip()[:1] in "-*"
    return (len(names) > 1 or (is_bullet and distance > 0)) and lines[index][0] in names


def _continues(lines: Sequence[Line], index: int) -> bool:
    above = lines[index - 1][0].strip() if index else ""
    return bool(above) and not re.fullmatch(_FENCE, above)


def _alone(line: str, weight: int, is_adjacent: bool) -> list[Mention]:
    name = undecorated(line)
    if not could_be_a_name(name):
        return []
    introduces = line.rstrip("*`")[-1:] == ":"
    if " " in name:
        looks_like_file = is_spaced_path(name) and not introduces
    elif is_adjacent:
        is_word = name.isalpha() and not name.endswith("file") and not name.isupper()
        is_heading = is_word and (introduces or (name != line and "`" not in line))
        looks_like_file = not is_heading and re.fullmatch(_PATH, name) is not None
    else:
        is_bare = name == line and re.fullmatch(r"[a-z_][\w-]+\.[a-z]\w*", name) is not None
        looks_like_file = is_bare or (is_file_like(name) and re.fullmatch(_PATH, name) is not None)
    found = [Mention(name, weight, looks_like_file)]
    if name != line and not re.search(r"[`*]|^#+ |:$", line):  # the marks may be part of the name
        found.insert(0, Mention(line, weight, False))
    return found


def _in_quote(line: str, weight: int) -> list[Mention]:
    """After a stray fence, what seems to be quoted is prose."""
    name = undecorated(line)
    if re.fullmatch(r"[\w/.-]*[./]\w+", name) or is_spaced_path(name):
        return [Mention(name, weight, is_file_like(name))]
    return [Mention(word, PASSING, True) for word in files_in(line)]


def _in_sentence(
    line: str, previous: str | None, creates: bool, distance: int, heads_quote: bool
) -> list[Mention]:
    suffix = previous[previous.rindex(".") :] if previous and "." in previous else None
    introduces = line.rstrip("*`")[-1:] == ":" or line[0] == "#"
    words = []
    for word in re.finditer(_WORD, line):
        name, before = word[word.lastindex or 0], line[max(word.start() - 80, 0) : word.start()]
        is_marked = not word[4] and could_be_a_name(name)
        looks_like_file = is_file_like(name) or bool(suffix and name.endswith(suffix))
        if word[1] and (creates or previous is None):  # with nothing else to go by
            looks_like_file |= re.fullmatch(r"\S+\.\w+", name) is not None and creates
        is_last = line[word.end() :].strip('`*"') == ":"
        is_introduced = is_last and re.search(r"(?i)\b(?:in|to|edit|update|file) $", before)
        if is_marked or looks_like_file or is_introduced or re.search(r"\w[./]\w\w", name):
            if previous and f"/{previous}".endswith(f"/{name}") and not creates:
                name, looks_like_file = previous, True
            words.append((name, before, is_last, looks_like_file))
    found = []
    is_only = sum(each[3] for each in words) <= 1
    # A later sentence that ends in another name and a colon has the last word.
    later = next((each[1] for each in words if each[2] and each[3]), "").rpartition(". ")[0]
    for name, before, is_last, looks_like_file in words:
        if re.search(_NAMING, before) and (before.strip() or is_only):
            is_final = is_last or name not in later
            weight = NAMED if is_final and (introduces or not distance) else EITHER
        elif is_last and (re.search(_SUGGESTING, before) or (previous is None and "`:" in line)):
            weight = EITHER if distance else LIKELY
        else:
            weight = PASSING
        found.append(Mention(name, min(weight, EITHER) if heads_quote else weight, looks_like_file))
    return sorted(found, key=lambda each: -each.weight)
