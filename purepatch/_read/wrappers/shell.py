"""A shell heredoc, with the `cd` before it."""

from __future__ import annotations

import posixpath
import re
import shlex
from bisect import bisect_left

from ..._errors import PatchError
from ..._text import compiled, indent_of, line_end, line_start
from ..doubts import NAMED, whole_file
from ..marks import SENTENCE, find_edit
from ..reply import Reply

_OPENING = r"(?<!<)<<-?[ \t]*(?:[\\'\"]{1,5}[\w-]+[\\'\"]{0,5}|[A-Za-z_]\w*)(?![\w(])"
_DELIMITER = r"(?m)^[ \t]*([\w-]+)(?:[\"')]{0,2}|(?:</\w+>)+)[ \t]*\r?$"
_NO_SCRIPT = rf"[ \t]*(?:```|~~~)|{SENTENCE}"
_TARGET = r"\b(?:cat\b.*?>(>?)|tee( -a)?) *([^\s<>|;&]*['\"].*?['\"]|[^\s<>|;&]+)"
_APPLYING = r"(?<![\w./-])(?:(?:apply_?)?patch|git (?:\S+ ){0,6}(?:apply|am))(?![\w.-])"
_TRIAL = r"(?:git|patch) [^;&|\n]*--(?:check|dry-run|stat)\b[^;&|\n]*"
# A prompt, a tag or a shell before a line's first command, and `$(cat` before a heredoc.
_NO_COMMAND = r"^\s*(?:<[\w =\"]+>)*(?:\$ )?(?:(?:ba|z)?sh -l?c ['\"])?|\"?\$\(cat *(?=<<)"
# A command that changes a file of the tree. The patch's own files do not count.
_CHANGES_A_FILE = (
    r"(?m)(?:^|&& |; )[ \t]*(?:git )?(?:rm|mv|cp|sed -i)\b[^;&|\n]*? [\"']?(?![-/~$])[\w./-]*\w\."
    r"(?!(?:diff|patch|orig|rej)\b)[A-Za-z]\w*[\"']?(?=\s|;|$)"
)
_KEYWORDS = ("{", "if", "then", "do", "sudo")


def read(reply: Reply, at: int) -> int:
    page, text = reply.page, reply.page.text
    if not (found := compiled(_OPENING).match(text, at)):
        return 0
    start, body = max(line_start(text, at), page.accounted), line_end(text, at)
    line, is_quoted = text[start:body], not found[0][-1].isalnum() or "\\" in found[0]
    closing = _closing(reply, found[0], indent_of(line), body)
    end, after = (closing.start(), closing.end(1)) if closing else (len(text), len(text))
    margin = r"\t+" if found[0][2] == "-" else text[end : closing.start(1)] if closing else ""
    content = re.sub(f"(?m)^{margin}", "", text[body : end if closing else body + 300])
    opening, target = find_edit(content), re.search(_TARGET, line)
    path = target[3].strip("'\"") if target else ""
    is_file = path and not re.match(r"[/~$]|.*\.(?:diff|patch)$", path)
    is_a_shift = found[0][2] == " " and not is_quoted
    if not (opening or (is_file and closing)) or (is_a_shift and not closing):
        return found.end()
    if not closing:
        content = text[body:]
        if not (page.is_closed or content.rstrip().endswith("*** End Patch")):
            raise reply.error("this heredoc is cut off: no line closes it", start, "cut-off")
    first = _script_start(reply, start)
    ended_at, folder = page.notes.get("script", (-1, ""))
    folder, script = folder if ended_at == first else reply.folder, text[first:body]
    try:
        page.notes["script"] = after, _folders(script, folder)[1]
        later = _up_to_use(text, after, path) if path and not is_file else ""
        folder = _folders(script + later, folder)[0]
    except PatchError as error:
        raise reply.error(error.reason, start, "unclear-file") from None
    rest = re.split(rf"(?m)<<|^(?:{_NO_SCRIPT})", text[after : after + 2000], maxsplit=1)[0]
    if other := re.search(_CHANGES_A_FILE, f"{script}\n{rest}"):
        why = f"the script also runs `{other[0].strip('&; ')}`; put that change in the patch"
        raise reply.error(why, start, "unknown-call")
    reply.account_for(first, first)
    obstacle = reply.fault_ahead  # a `cd` in the script itself has been followed
    reply.account_for(start, after)
    reply.fault_ahead = obstacle
    if target and is_file and not (opening and opening.start() == 0):
        entry = whole_file(path, content, NAMED)
        entry.guess.folder = folder.removeprefix(reply.folder).lstrip("/" * bool(reply.folder))
        if target[1] or target[2]:
            entry.guess.refuse("appending is not supported; send an edit of its last lines")
        elif not is_quoted and re.search(r"[$`\\]", content):
            entry.guess.refuse("the shell would expand this heredoc; quote its delimiter")
        reply.add(entry, start)
    else:
        reply.read_call(content, body, None, folder, is_closed=True)
    return after


def _closing(reply: Reply, opening: str, indent: str, start: int) -> re.Match[str] | None:
    text, notes = reply.page.text, reply.page.notes
    if "delimiters" not in notes:
        notes["delimiters"] = {}
        for found in re.finditer(_DELIMITER, text):
            notes["delimiters"].setdefault(found[1], []).append(found)
    lines: list[re.Match[str]] = notes["delimiters"].get(opening.strip("<- \t\\'\""), [])
    first = bisect_left(lines, start, key=re.Match.start)
    for found in lines[first : first + 100]:  # with a space before it, it is a context line
        own = text[found.start() : found.start(1)]
        if own in ("", indent) or (opening[2] == "-" and not own.strip("\t")):
            return found
    return None


def _script_start(reply: Reply, start: int) -> int:
    """Where the commands begin that lead up to the line at `start`."""
    page = reply.page
    for line in reversed(page.text[max(page.accounted, start - 4000) : start].splitlines(True)):
        if re.match(_NO_SCRIPT, line):
            break
        start -= len(line)
    return start


def _up_to_use(text: str, start: int, path: str) -> str:
    """The script from `start` to the line that applies the patch saved at `path`, if one does."""
    script = ""
    for line in re.sub(_TRIAL, "true", text[start : start + 2000]).splitlines(keepends=True):
        if "<<" in line or re.match(_NO_SCRIPT, line):
            break
        script += line
        if posixpath.basename(path) in line and re.search(_APPLYING, line):
            return script
    return ""


def _folders(script: str, folder: str) -> tuple[str, str]:
    """The folder of the last command that takes a patch, and the one that the script goes on in."""
    taker, its_folder = [""], folder
    outer: list[str] = []  # of the subshells that are open
    pushed: list[str] = []
    for first, *rest in _commands(script):
        if first in ("(", "pushd"):
            (outer if first == "(" else pushed).append(folder)
        if first in (")", "popd") and (stack := outer if first == ")" else pushed):
            folder = stack.pop()
        elif first in ("cd", "pushd", "popd"):
            folder = _joined(folder, next((x for x in rest if x not in ("--", "-P", "-L")), "~"))
        elif "<<" in rest or re.match(_APPLYING, " ".join([first, *rest])):
            taker, its_folder = [first, *rest], folder
    for word, value in zip(taker, [*taker[1:], ""], strict=True):
        if word == "--reverse" or re.fullmatch(r"-[A-Za-z]*R\w*", word):
            raise PatchError("this command reverses the patch; send the change as it is to be made")
        if word in ("--check", "--dry-run"):
            raise PatchError("this command only tries the patch; to make it, send the patch alone")
        if word in ("-C", "-d", "--directory") and not value.isdigit():
            its_folder = _joined(its_folder, value)
        elif glued := re.fullmatch(r"(?:--directory=|-d)(.+)", word):
            its_folder = _joined(its_folder, glued[1])
    return its_folder, outer[0] if outer else folder


def _commands(script: str) -> list[list[str]]:
    """Those of the lines that matter. A bracket is a command by itself."""
    commands: list[list[str]] = [[]]
    for line in script.replace("\\\n", " ").split("\n"):
        if not re.search(rf"<<|\b(?:cd|pushd) |\bpopd\b|^\s*\)|{_APPLYING}", line):
            continue
        line = re.sub(_OPENING, " << ", re.sub(_NO_COMMAND, "", line))
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = [*lexer, ";"]
        except ValueError:
            if re.search(r"(?:^|[;&(] *)cd ", line):
                raise PatchError("cannot tell which directory this command changes to") from None
            continue
        for word in words:
            if word and not word.strip("&;|()"):
                commands += [*([each] for each in word if each in "()"), []]
            elif commands[-1] or word not in _KEYWORDS:
                commands[-1].append(word)
    return list(filter(None, commands))


def _joined(folder: str, name: str) -> str:
    if re.search(r"^~|^-$|[$`*?]", name):
        raise PatchError(f"cannot tell which directory 'cd {name}' means; give paths from the root")
    joined = posixpath.normpath(posixpath.join(folder, name))
    return "" if joined == "." else joined
