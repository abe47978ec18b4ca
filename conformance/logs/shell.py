"""Which files a shell command may have changed. It only reads the command, and errs towards yes."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase


def _any_of(names: str) -> re.Pattern[str]:
    return re.compile("|".join(names.split()))


# Programs that change no file, whatever words they are given.
_SHOWS = _any_of(
    r"""cat nl head tail less more bat [ef]?grep rg ag ack ls tree wc stat file diff cmp cut tr od
    hexdump strings jq echo printf cd pushd pwd which type du dirname basename realpath readlink
    \w+sum"""
)
# Programs that change none of the files that they name, unless a flag below says so.
_READS = _any_of(
    r"""xxd sort uniq yq awk sed fd \[\[? for if while export source \. touch mkdir chmod json\.tool
    .*test.* jest mocha tox nox coverage mypy pyright flake8 pyflakes pylint pycodestyle ruff
    py_compile compileall eslint tsc rubocop pip3? make cmake go cargo mvnw? gradlew? npm yarn pnpm
    gcc g\+\+ cc clang(\+\+)? nvcc javac? rustc gh"""
)
_WRITE_FLAG = re.compile(r"--(fix(?!tures)\S*|write|in-?place\S*|auto-?correct\S*)|inplace")
_CHECK_FLAG = re.compile(r"--(check\S*|diff|dry-run|verify|stat|list-different|version|help)")
# Programs that rewrite all that lies under a path, or under the current directory.
_FORMATS = _any_of(
    r"""black isort autopep8 autoflake yapf pyupgrade prettier biome \w*fmt goimports clang-format
    dos2unix unix2dos 2to3"""
)
_FORMAT_TASK = re.compile(r"(?i)([\w-]*[:_-])?(fmt|format|fix\w*|style|generate|spotless:?apply)")
_TASK_RUNNERS = _any_of(r"make just ruff cargo go npm yarn pnpm mvnw? gradlew? dotnet tox deno")
_PATCHES = re.compile(r"(patch|apply_?patch|git apply)( |$)")
_PATCHED = re.compile(r"(?m)^(?:--- |\+\+\+ |\*\*\* (?:\w+ File|Move to): |rename \w+ )([^\t\n]+)")
_REWRITES_TREE = _any_of(r"pre-commit tar unzip rsync")
_GIT_REWRITES_TREE = _any_of(r"apply am pull merge rebase cherry-pick revert switch bisect")
_SHELLS = _any_of(r"(ba|z|da)?sh")
_INTERPRETERS = _any_of(r"python[\d.]* node ruby perl php tsx ts-node")
_PREFIXES = _any_of(
    r"\w+=.* sudo env time timeout \d+[smh]? nice nohup exec command do then else ! \{ \} "
    r"uvx? poetry pipenv conda npx bundle run"
)
# Options of those prefixes that take the next word.
_VALUED = _any_of(r"--(name|prefix|with|python|project|extra|group|directory)")
_SCRIPT_WRITES = re.compile(
    r"write(_text|_bytes|lines|File)|(?<!std(?:out|err))\.write\("
    r"""|(?s:open\w*\(.{0,200}?,\s*|\.open\(|mode\s*=\s*)["'](w|a|r\+)[bt+]?["']"""
    r"|inplace|shutil\.|os\.(rename|replace|system)|sed -i"
)
_SCRIPT_WALKS = re.compile(r"glob\(|walk\(|listdir|iterdir|readdir")
_HEREDOC = re.compile(r"(?ms)<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:^\s*\2\s*$|\Z)")
_FILE_NAME = re.compile(r"[\w.+@*/-]+")
_VARIABLE = re.compile(r"\$[\w{(]|\$$")
_MOST_NAMES, _MOST_SCRIPTS, _DEEPEST = 20_000, 100, 4


@dataclass
class Reach:
    """Names as commands gave them. A shell changes directory, so each stands for any path's end."""

    files: set[str] = field(default_factory=set)
    trees: set[str] = field(default_factory=set)  # directories and globs
    everything: bool = False

    def __bool__(self) -> bool:
        return bool(self.everything or self.files or self.trees)

    def covers(self, path: str) -> bool:
        ends = {path, *(path[slash.end() :] for slash in re.finditer("/", path))}
        return (
            self.everything
            or not ends.isdisjoint(self.files)
            or any(fnmatchcase(f"{e}/", f"{tree}/*") for tree in self.trees for e in ends)
        )

    def add(self, other: Reach) -> None:
        self.everything |= other.everything or len(self.files) + len(self.trees) > _MOST_NAMES
        if not self.everything:
            self.files |= other.files
            self.trees |= other.trees


class Shell:
    """Remembers the scripts that a session wrote, to know what running one may do."""

    def __init__(self) -> None:
        self._scripts: dict[str, str] = {}

    def remember(self, path: str, script: str) -> None:
        name = posixpath.basename(path)
        self._scripts.pop(name, None)
        self._scripts[name] = script
        if len(self._scripts) > _MOST_SCRIPTS:
            del self._scripts[next(iter(self._scripts))]

    def reach(self, line: str, depth: int = 0) -> Reach:
        reach = Reach(everything=depth > _DEEPEST)
        if reach:
            return reach
        fed = "\n".join(found[4] for found in _HEREDOC.finditer(line))
        bare = _HEREDOC.sub(r"\3", line).replace("\\\n", " ")
        if len(re.findall(r"git stash\b", bare)) == 2 * bare.count("git stash pop"):
            bare = bare.replace("git stash", "git status")  # what was put away came back
        try:
            commands = list(_commands(bare))
        except ValueError:  # unbalanced quotes
            return named_in(line)
        for words, outputs in commands:
            reach.add(_files(outputs))
            for output in outputs if fed else ():
                self.remember(output, fed)
            step = self._run(words, fed, depth)
            reach.add(step)
            if any(map(_VARIABLE.search, [*outputs, *words * bool(step)])):
                reach.add(named_in(bare))
        return reach

    def _script(self, program: str, names: list[str]) -> str:
        """What the session wrote under the name of the program, or of its first argument."""
        return "\n".join(
            self._scripts.get(posixpath.basename(w), "") for w in (program, *names[:1])
        )

    def _run(self, words: list[str], fed: str, depth: int) -> Reach:
        if words[:3] in (["conda", "run", "-n"], ["conda", "run", "-p"]):
            words = words[4:]
        while words and (_PREFIXES.fullmatch(words[0]) or words[0].startswith("-")):
            if words[0] == "command" and words[1:2] in (["-v"], ["-V"]):
                return Reach()
            words = words[2 if _VALUED.fullmatch(words[0]) else 1 :]
        if not words:
            return Reach()
        program, given = posixpath.basename(words[0]), words[1:]
        names = [word for word in given if not word.startswith("-")]
        if _SHOWS.fullmatch(program):
            return Reach()
        if program == "tar" and re.fullmatch(r"-?[ctvzjJf]+", "".join(given[:1])):  # not extracting
            return Reach()
        if program in ("xargs", "find"):  # which names reach the inner command is not known
            start = re.search(r"\0(xargs|-exec\w*)\0(.*)", "\0".join(["", program, *given]), re.S)
            inner = start[2].split("\0") if start else ["rm"]
            inner = [word for word in inner if word != "{}"]
            writes = "rm" not in inner and self._run([*inner, "file"], "", depth)
            return Reach(everything=bool(writes))
        if _PATCHES.match(" ".join([program, *given])):
            if any(map(_CHECK_FLAG.fullmatch, given)):
                return Reach()
            files = [posixpath.basename(name) for name in names[program == "git" :]]
            return _patched([self._scripts.get(name, "") for name in files] or [fed])
        if program == "git":
            return _git(given)
        if program == "rm":
            return _trees(names)
        if program in ("sed", "perl") and any(
            re.match(r"-(?![MmI])[a-zA-Z0-9]*i", w) for w in given
        ):
            return _files(names)
        if _SHELLS.fullmatch(program) or program.endswith(".sh"):
            is_inline = any(re.fullmatch(r"-\w*c", word) for word in given)
            code = "".join(names[:1]) if is_inline else self._script(program, names)
            return self.reach(f"{code}\n{fed}", depth + 1)
        if _INTERPRETERS.fullmatch(program) and "-m" in given:
            return self._run(given[given.index("-m") + 1 :], fed, depth)
        if _INTERPRETERS.fullmatch(program) or program in self._scripts:
            is_inline = "-c" in given or "-e" in given
            code = "\n".join([*(names if is_inline else [self._script(program, names)]), fed])
            if not _SCRIPT_WRITES.search(code):
                return Reach()
            if _SCRIPT_WALKS.search(code):
                return Reach(everything=True)
            return _files([*_FILE_NAME.findall(code), *names[1:]])
        if any(map(_CHECK_FLAG.fullmatch, given)):
            return Reach()
        tasks = [w for w in names if _TASK_RUNNERS.fullmatch(program) and _FORMAT_TASK.fullmatch(w)]
        if tasks or _FORMATS.fullmatch(program) or any(map(_WRITE_FLAG.fullmatch, given)):
            paths = [name for name in names if name not in (*tasks, "run", "check")]
            return _trees(paths if any(re.search("[./]", path) for path in paths) else ["."])
        if _REWRITES_TREE.fullmatch(program):
            return Reach(everything=True)
        if program in ("cp", "mv", "install", "ln") and len(names) > 1:
            *sources, target = names
            inside = [f"{target}/{posixpath.basename(name.rstrip('/'))}" for name in sources]
            reach = _trees([*inside, *sources * (program == "mv")])
            reach.add(_files([target]))
            return reach
        return Reach() if _READS.fullmatch(program) else _files(names)


def named_in(text: str) -> Reach:
    return _files(_FILE_NAME.findall(text))


def _patched(patches: list[str]) -> Reach:
    """By their last names, since any number of directories may be stripped."""
    named = [_PATCHED.findall(patch) for patch in patches]
    if not all(named):  # the log does not show the patch
        return Reach(everything=True)
    return _files([posixpath.basename(name.strip(' "\r')) for names in named for name in names])


def _git(given: list[str]) -> Reach:
    while given and given[0].startswith("-"):
        given = given[2 if given[0] in ("-C", "-c") else 1 :]
    verb, *rest = given or [""]
    names = [word for word in rest if not word.startswith("-")]
    if verb in ("checkout", "switch") and {"-b", "-B", "-c"} & set(rest) and len(names) == 1:
        return Reach()
    if verb == "checkout":  # a lone word without a dot or a slash may be a branch
        are_paths = "--" in rest or any(re.search(r"\.[a-z]\w*$|/$", name) for name in names)
        return _trees(names if are_paths else ["."])
    if verb in ("mv", "rm") or (verb == "restore" and "--staged" not in rest):
        return _trees(names)
    return Reach(
        everything=(verb == "stash" and names[:1] not in (["list"], ["show"], ["drop"]))
        or (verb == "reset" and "--hard" in rest)
        or bool(_GIT_REWRITES_TREE.fullmatch(verb) and not any(map(_CHECK_FLAG.fullmatch, rest)))
    )


def _commands(line: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each simple command's words, and the files that its output is sent to."""
    line = re.sub(r"(?m)^\s*#.*", "", line)
    line = re.sub(r"""(?<=\s)(['"])[();<>|&]+\1(?=\s)""", "_", line)  # shlex forgets the quotes
    lexer = shlex.shlex(line, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    outputs: list[str] = []
    for token in lexer:
        if not token or token.strip("();<>|&\n"):
            words.append(token)
        elif ">" in token or token == "<":
            target = lexer.get_token() or ""
            outputs += [target] * (">" in token and not token.endswith("&"))
        else:
            yield words, outputs
            words, outputs = [], []
    yield words, outputs


def _plain(name: str) -> str:
    return re.sub(r"^(\.\./)+", "", posixpath.normpath(name))


def _files(names: list[str]) -> Reach:
    plain = {_plain(name) for name in names if name and len(name) < 1_000}
    globs = {name for name in plain if re.fullmatch(r"[^\s\\]*\*[\w-]*\.\w+|[\w./-]+/\*", name)}
    return Reach(plain - globs, globs)


def _trees(names: list[str]) -> Reach:
    plain = {_plain(name) for name in names if name}
    return Reach(trees=plain, everything=any(not name.strip("./") for name in plain))
