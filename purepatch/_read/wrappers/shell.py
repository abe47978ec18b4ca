"""A shell heredoc, with the `cd` before it."""

from __future__ import annotations

import posixpath
import re
import shlex
from bisect import bisect_left
from itertools import takewhile

from ..._errors import PatchError
from ..._text import compiled, indent_of, line_end, line_start
from ..doubts import NAMED, whole_file
from ..marks import CHANGES_A_FILE, SENTENCE, find_edit
from ..reply import Reply

_OPENING = r"(?<!<)<<-?[ \t]*(?:[\\'\"]{1,5}[\w-]+[\\'\"]{0,5}|[A-Za-z_]\w*)(?![\w(])"
_DELIMITER = r"(?m)^[ \t]*([\w-]+)(?:[\"')]{0,2}|(?:</\w+>)+)[ \t]*\r?$"
_NO_SCRIPT = rf"[ \t]*(?:```|~~~)|{SENTENCE}"
# Where `cat` or `tee` writes: a group for each one's way to append, and then the path.
_TARGET = r"\b(?:cat\b.*?>(>?)|tee( -a)?) *([^\s<>|;&]*['\"].*?['\"]|[^\s<>|;&]+)"
_NOT_IN_TREE = r"[/~$]|.*\.(?:diff|patch)$"
_APPLYING = r"(?<![\w./-])(?:(?:apply_?)?patch|git (?:\S+ ){0,6}(?:apply|am))(?![\w.-])"
_TRIAL = r"(?:git|patch) [^;&|\n]*--(?:check|dry-run|stat)\b[^;&|\n]*"
# A prompt, a tag or a shell before a line's first command, and `$(cat` before a heredoc.
_NO_COMMAND = r"^\s*(?:<[\w =\"]+>)*(?:\$ )?(?:(?:ba|z)?sh -l?c ['\"])?|\"?\$\(cat *(?=<<)"
_KEYWORDS = ("{", "if", "then", "do", "sudo")


def read(reply: Reply, at: int) -> int:
    page, text = reply.page, reply.page.text
    if not (opening := compiled(_OPENING).match(text, at)):
        return 0
    start, body = max(line_start(text, at), page.accounted), line_end(text, at)
    line, is_quoted = text[start:body], not opening[0][-1].isalnum() or "\\" in opening[0]
    closing = _closing(reply, opening[0], indent_of(line), body)
    end, after = (closing.start(), closing.end(1)) if closing else (len(text), len(text))
    margin = r"\t+" if opening[0][2] == "-" else text[end : closing.start(1)] if closing else ""
    content = re.sub(f"(?m)^{margin}", "", text[body : end if closing else body + 300])
    edit, target = find_edit(content), re.search(_TARGET, line)
    path = target[3].strip("'\"") if target else ""
    is_in_tree = path and not re.match(_NOT_IN_TREE, path)
    may_be_a_shift = opening[0][2] == " " and not is_quoted  # as in `a << B`
    if not (edit or (is_in_tree and closing)) or (may_be_a_shift and not closing):
        return opening.end()
    if not closing:
        content = text[body:]
        if not (page.is_closed or content.rstrip().endswith("*** End Patch")):
            raise reply.error("this heredoc is cut off: no line closes it", start, "cut-off")
    folder = _follow_script(reply, start, after, "" if is_in_tree else path)
    if target and is_in_tree and not (edit and edit.start() == 0):
        entry = whole_file(path, content, NAMED)
        if target[1] or target[2]:
            entry.guess.refuse("appending is not supported; send an edit of its last lines")
        elif not is_quoted and re.search(r"[$`\\]", content):
            entry.guess.refuse("the shell would expand this heredoc; quote its delimiter")
        outer, reply.folder = reply.folder, folder
        reply.add(entry, start)
        reply.folder = outer
    else:
        reply.read_call(content, body, None, folder, is_closed=True)
    return after


def _follow_script(reply: Reply, start: int, end: int, saved_as: str) -> str:
    """Accounts for a heredoc and the commands above it. Returns the folder where it is applied."""
    page, text = reply.page, reply.page.text
    above = reversed(text[max(page.accounted, start - 4000) : start].splitlines(keepends=True))
    first = start - sum(map(len, takewhile(lambda line: not re.match(_NO_SCRIPT, line), above)))
    script = text[first : line_end(text, start)]
    below = re.split(rf"(?m)<<|^(?:{_NO_SCRIPT})", text[end : end + 2000], maxsplit=1)[0]
    if other := re.search(CHANGES_A_FILE, f"{script}\n{below}"):
        why = f"the script also runs `{other[0].strip('&; ')}`; put that change in the patch"
        raise reply.error(why, start, "unknown-call")
    last_end, last_folder = page.notes.get("script", (-1, ""))
    folder = last_folder if last_end == first else reply.folder
    up_to_use = rf"(?:.*\n)*?(?=.*{re.escape(posixpath.basename(saved_as))}).*{_APPLYING}.*"
    later = saved_as and re.match(up_to_use, re.sub(_TRIAL, "true", below))
    try:
        page.notes["script"] = end, _folders(script, folder)[1]
        folder = _folders(script + later[0] if later else script, folder)[0]
    except PatchError as error:
        raise reply.error(error.reason, start, "unclear-file") from None
    reply.account_for(first, first)
    fault_ahead = reply.fault_ahead  # the script is prose too, but its `cd` has been followed
    reply.account_for(start, end)
    reply.fault_ahead = fault_ahead
    return folder


def _closing(reply: Reply, opening: str, indent: str, start: int) -> re.Match[str] | None:
    """The line that ends the heredoc. All lines that could are listed once for the page."""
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


def _folders(script: str, folder: str) -> tuple[str, str]:
    """The folder of the last command that takes a patch, and the one that the script goes on in."""
    command, its_folder = [""], folder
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
            command, its_folder = [first, *rest], folder
    for word, value in zip(command, [*command[1:], ""], strict=True):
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
