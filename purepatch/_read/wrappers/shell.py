"""A shell heredoc, with the `cd` before it."""

from __future__ import annotations

import posixpath
import re

from ..._errors import PatchError
from ..._text import line_end, line_start
from ..doubts import NAMED, whole_file
from ..marks import SENTENCE, find_edit
from ..reply import Reply

_OPENING = r"(?<!<)<<-?[ \t]*(?:[\\'\"]{1,5}[\w-]+[\\'\"]{0,5}|[A-Za-z_]\w*)(?![\w(])"

_DELIMITER = r"(?m)^[ \t]*([\w-]+)(?:[\"')]{0,2}|(?:</\w+>)+)[ \t]*\r?$"
_NO_SCRIPT = rf"[ \t]*(?:```|~~~)|{SENTENCE}"
_APPLYING = r"(?<![\w./-])(?:(?:apply_?)?patch|git (?:\S+ ){0,6}(?:apply|am))(?![\w.-])"
_TRIAL = r"(?:git|patch) [^;&|\n]*--(?:check|dry-run|stat)\b[^;&|\n]*"
_KEYWORDS = ("{", "if", "then", "do", "sudo")
_SEPARATORS = ("&&", ";", "||", "|", "&", "(", ")")


def read(reply: Reply, at: int) -> int:
    text = reply.page.text
    if not (found := re.compile(_OPENING).match(text, at)):
        return 0
    start = max(line_start(text, found.start()), reply.page.accounted)
    body = line_end(text, found.start())
    closing = _closing(reply, found[0].strip("<- \t\\'\""), body)
    end, after = (closing.start(), closing.end(1)) if closing else (len(text), len(text))
    content = text[body:end]
    if found[0].startswith("<<-"):
        content = re.sub(r"(?m)^\t+", "", content)
    elif closing and (indent := text[end : closing.start(1)]):
        content = re.sub(rf"(?m)^{indent}", "", content)
    opening = find_edit(content if closing else content[:300])
    if not closing and (opening is None or (found[0][2] == " " and found[0][-1].isalnum())):
        return found.end()
    line = text[start:body]
    target = re.search(
        r"\b(?:cat\b.*?>(>?)|tee( -a)?) *([^\s<>|;&]*['\"].*?['\"]|[^\s<>|;&]+)", line
    )
    path = target[3].strip("'\"") if target else ""
    is_file = path and not re.match(r"[/~$]|.*\.(?:diff|patch)$", path)
    if not (opening or is_file):
        return found.end()
    if not (closing or reply.page.is_closed or content.rstrip().endswith("*** End Patch")):
        raise reply.error("this heredoc is cut off: no line closes it", start, "cut-off")
    script = _script_start(reply, start)
    try:
        folder, onward = _folders(reply, script, text[script:body])
        if path and not is_file and (later := _up_to_use(text, after, path)):
            folder = _walk(later, onward, is_fed=True)[0]
    except PatchError as error:
        raise reply.error(error.reason, start, "unclear-file") from None
    reply.take(script, script)
    obstacle = reply.obstacle  # a `cd` in the script itself has been followed
    reply.take(start, after)
    reply.obstacle = obstacle
    if target and is_file and not (opening and opening.start() == 0):
        entry = whole_file(path, content, NAMED)
        entry.guess.folder = (
            folder.removeprefix(reply.folder).lstrip("/") if reply.folder else folder
        )
        if target[1] or target[2]:
            entry.guess.refuse("appending is not supported; send an edit of its last lines")
        elif found[0][-1].isalnum() and "\\" not in found[0] and re.search(r"[$`\\]", content):
            entry.guess.refuse("the shell would expand this heredoc; quote its delimiter")
        reply.add(entry, start)
    else:
        reply.read_call(content, body, None, folder, is_closed=True)
    reply.page.notes["script"] = (after, onward)
    return after


def _closing(reply: Reply, word: str, start: int) -> re.Match[str] | None:
    from bisect import bisect_left

    notes = reply.page.notes
    if "delimiters" not in notes:
        lines: dict[str, list[re.Match[str]]] = {}
        for found in re.finditer(_DELIMITER, reply.page.text):
            lines.setdefault(found[1], []).append(found)
        notes["delimiters"] = lines
    candidates = notes["delimiters"].get(word, [])
    first = bisect_left(candidates, start, key=re.Match.start)
    text = reply.page.text
    command = text[line_start(text, start - 1) : start]
    indent = command[: len(command) - len(command.lstrip())]
    for found in candidates[first : first + 100]:  # with a space before it, it is a context line
        own = text[found.start() : found.start(1)]
        if own in ("", indent) or ("<<-" in command and not own.strip("\t")):
            return found  # type: ignore[no-any-return]
    return None


def _script_start(reply: Reply, start: int) -> int:
    """Where the commands begin that lead up to the line at `start`."""
    page = reply.page
    for line in reversed(page.text[max(page.accounted, start - 4000) : start].splitlines(True)):
        if re.match(_NO_SCRIPT, line):
            break
        start -= len(line)
    return start


def _folders(reply: Reply, start: int, script: str) -> tuple[str, str]:
    """The folder that the heredoc's command works in, and the one that the script goes on in."""
    ended_at, folder = reply.page.notes.get("script", (-1, ""))
    is_fed = "|" in script.rstrip("\n").rpartition("\n")[2]
    return _walk(script, folder if ended_at == start else reply.folder, is_fed)


def _up_to_use(text: str, start: int, path: str) -> str:
    """The script from `start` to the line that applies the patch saved at `path`, if one does."""
    script = ""
    for line in text[start : start + 2000].splitlines(keepends=True):
        if "<<" in line or re.match(_NO_SCRIPT, line):
            break
        line = re.sub(_TRIAL, "true", line)
        script += line
        if posixpath.basename(path) in line and re.search(_APPLYING, line):
            return script
    return ""


def _walk(script: str, folder: str, is_fed: bool) -> tuple[str, str]:
    """As `_folders`. With `is_fed`, the patch reaches its command through a pipe or a file."""
    taker: tuple[str, list[str]] = (folder, [])
    applier = None
    outer: list[str] = []
    pushed: list[str] = []
    for words in _commands(script):
        if words == ["("]:
            outer.append(folder)
        elif words == [")"]:
            folder = outer.pop() if outer else folder
        elif words[0] == "popd":
            folder = pushed.pop() if pushed else _joined(folder, "-")
        elif words[0] in ("cd", "pushd"):
            pushed += [folder] * (words[0] == "pushd")
            names = [word for word in words[1:] if word not in ("--", "-P", "-L")]
            folder = _joined(folder, names[0] if names else "~")
        elif "<<" in words:
            # With no command of its own, it is for the subshell before it.
            taker = applier if applier and words[0] == "<<" else (folder, words)
            is_fed = is_fed and words[0] == "cat"
        elif re.match(_APPLYING, " ".join(words)):
            applier = (folder, words)
            taker = applier if is_fed else taker
    return _option_folder(*taker), outer[0] if outer else folder


def _commands(script: str) -> list[list[str]]:
    import shlex

    commands: list[list[str]] = [[]]
    for line in script.replace("\\\n", " ").split("\n"):
        line = re.sub(r"^\s*(?:<[\w =\"]+>)*(?:\$ )?(?:(?:ba|z)?sh -l?c ['\"])?", "", line)
        if not re.search(rf"<<|\b(?:cd|pushd) |\bpopd\b|^\)|{_APPLYING}", line):
            continue
        line = re.sub(r"\"?\$\(cat *(?=<<)", "", line)  # the heredoc is the command's argument
        lexer = shlex.shlex(re.sub(_OPENING, " << ", line), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:
            if re.search(r"(?:^|[;&(] *)cd ", line):
                raise PatchError("cannot tell which directory this command changes to") from None
            continue
        for word in words:
            if word in _SEPARATORS:
                commands += [[word], []] if word in "()" else [[]]
            elif commands[-1] or word not in _KEYWORDS:
                commands[-1].append(word)
        commands.append([])
    return list(filter(None, commands))


def _option_folder(folder: str, words: list[str]) -> str:
    """`git -C`, `git apply --directory` and `patch -d` move too."""
    for word, value in zip(words, [*words[1:], ""], strict=False):
        if word == "--reverse" or re.fullmatch(r"-[A-Za-z]*R\w*", word):
            raise PatchError("this command reverses the patch; send the change as it is to be made")
        if word in ("--check", "--dry-run"):
            raise PatchError("this command only tries the patch; to make it, send the patch alone")
        if word in ("-C", "-d", "--directory") and not value.isdigit():
            folder = _joined(folder, value)
        elif words[0] == "patch" and word.startswith("-d") and word != "-d":
            folder = _joined(folder, word[2:])
        elif word.startswith("--directory="):
            folder = _joined(folder, word.partition("=")[2])
    return folder


def _joined(folder: str, name: str) -> str:
    if re.search(r"^~|^-$|[$`*?]", name):
        raise PatchError(f"cannot tell which directory 'cd {name}' means; give paths from the root")
    joined = posixpath.normpath(posixpath.join(folder, name))
    return "" if joined == "." else joined
