"""Patchers that are spawned once a case: anyone's command, GNU patch, git, busybox, Codex."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass, replace

from ..errors import HarnessError
from . import process
from .base import Patcher, Placement, Reply, Status, Task

# The shell's own failures, and its report of a child that died of a fault or was killed.
_FAULTS = (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV)
_CRASH_STATUSES = {126, 127, *(128 + number for number in (*_FAULTS, signal.SIGKILL))}
# An uncaught exception exits like a refusal, but earns no credit for caution.
_STACK_TRACE = re.compile(
    r"^(Traceback \(most recent call last\):$|goroutine \d+ \[running\]:$|Node\.js v\d"
    r"|thread '.*' .*panicked at |Exception in thread \")",
    re.MULTILINE,
)
# The "ignored" hunks of a file that was skipped were never looked for, so have no placement.
_GNU_HUNK = re.compile(
    r"^Hunk #\d+ (succeeded|FAILED) at -?\d+"
    r"(?: with fuzz (\d+))?(?: \(offset (-?\d+) lines?\))?",
    re.MULTILINE,
)
_DIFFS = frozenset({"unified", "reverse"})


@dataclass
class Command(Patcher):
    """A tool that reads the patch on standard input and takes `-R`."""

    spawned: bool = True
    argv: tuple[str, ...] = ()

    def apply(self, task: Task) -> Reply:
        return _spawn(task, [*self.argv, *["-R"] * task.reverse], _plain_environment(task))


class ShellCommand(Command):
    """A user's command line. It keeps their environment, and learns of the task there."""

    def apply(self, task: Task) -> Reply:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= _lone_git(task)
        env["CONFORMANCE_FORMAT"] = task.format
        env["CONFORMANCE_FUZZ"] = str(task.fuzz)
        env["CONFORMANCE_REVERSE"] = "1" if task.reverse else ""
        env["CONFORMANCE_PATH"] = task.path or ""
        return _spawn(task, list(self.argv), env)


class GnuPatch(Command):
    def apply(self, task: Task) -> Reply:
        argv = [*self.argv, f"--fuzz={task.fuzz}", *["-R"] * task.reverse]
        reply = _spawn(task, argv, _plain_environment(task))
        hunks: list[Placement] = [
            (int(offset or 0), int(fuzz or 0)) if verb == "succeeded" else None
            for verb, fuzz, offset in _GNU_HUNK.findall(reply.message)
        ]
        return replace(reply, hunks=tuple(hunks))


class SweBenchChain(Command):
    """The commands that SWE-bench tries, in order and in a repository, until one succeeds."""

    def apply(self, task: Task) -> Reply:
        git, patch = self.argv
        scratch = task.scratch
        env = _plain_environment(task)
        env |= {"GIT_DIR": f"{scratch.desk}/git", "GIT_WORK_TREE": scratch.root}
        _spawn(task, [git, "init", "--quiet", "--template="], env)
        _spawn(task, [git, "add", "--all", "--force"], env)
        replies: list[Reply] = []

        def step(*argv: str) -> bool:
            replies.append(_spawn(task, list(argv), env))
            return replies[-1].status in ("applied", "timeout")

        for argv in (
            [git, "apply", "--verbose"],
            [git, "apply", "--verbose", "--3way"],
            [git, "apply", "--verbose", "--reject"],
            [patch, "--batch", "--forward", "--fuzz=5", "-p1", "-i"],
        ):
            if replies:  # what a failed attempt wrote would spoil the next
                step(git, "checkout", "--", ".")
                step(git, "clean", "-fd")
            is_over, verdict = step(*argv, scratch.input), replies[-1]
            if is_over:
                break
        else:  # a patch that could be undone counts as applied
            if step(git, "apply", "--check", "--reverse", scratch.input):
                verdict = replies[-1]
        return replace(verdict, seconds=sum(reply.seconds or 0 for reply in replies))


class Codex(Command):
    def apply(self, task: Task) -> Reply:
        return _spawn(task, list(self.argv), _plain_environment(task) | {"HOME": task.scratch.desk})


def shell_command(name: str, takes: frozenset[str], line: str) -> Patcher:
    return ShellCommand(name, takes=takes, argv=("/bin/sh", "-c", line))


def gnu_patch(name: str, asking: tuple[str, ...] = ("--batch", "--forward")) -> Command:
    """`asking` says what it does where it would ask. `--force` applies a patch a second time."""
    for program in filter(None, map(shutil.which, ("patch", "gpatch"))):
        if found := re.match(r"GNU patch (\S+)", _output(program, "--version")):
            flags = ("-p1", *asking, "--verbose", "--no-backup-if-mismatch", "--reject-file=-")
            return GnuPatch(name, found[1], _DIFFS, argv=(program, *flags))
    raise HarnessError(
        "neither `patch` nor `gpatch` on PATH is GNU patch: install it with "
        "`apt-get install patch` or `brew install gpatch`"
    )


def git_apply(name: str, flags: tuple[str, ...] = ()) -> Command:
    program = shutil.which("git")
    if program and (found := re.match(r"git version (\S+)", _output(program, "--version"))):
        return Command(name, found[1], _DIFFS, argv=(program, "apply", *flags))
    raise HarnessError(
        "git is not on PATH: install it with `apt-get install git` or `brew install git`"
    )


def swe_bench(name: str) -> Patcher:
    git, patch = git_apply(name), gnu_patch(name)
    version = f"git {git.version}, patch {patch.version}"
    return SweBenchChain(name, version, frozenset({"unified"}), argv=(git.argv[0], patch.argv[0]))


def busybox_patch(name: str, program: str) -> Patcher:
    if found := re.match(r"BusyBox v(\S+)", _output(program, "patch", "--help")):
        return Command(name, found[1], _DIFFS, argv=(program, "patch", "-p1"))
    return Patcher(name, absent="this busybox does not run, or has no patch applet")


def _spawn(task: Task, argv: list[str], env: dict[str, str]) -> Reply:
    scratch = task.scratch
    done = process.run(argv, cwd=scratch.root, stdin=scratch.input, env=env, timeout=task.timeout)
    status: Status = "refused"
    if done.status is None:
        status = "timeout"
    elif done.status == 0:
        status = "applied"
    elif done.status < 0 or done.status in _CRASH_STATUSES or _STACK_TRACE.search(done.output):
        status = "crashed"
    return Reply(status, done.seconds, scratch.hide(done.output))


def _plain_environment(task: Task) -> dict[str, str]:
    """Leaves out POSIXLY_CORRECT, PATCH_GET, HOME and all else that changes what a tool does."""
    return {"LC_ALL": "C", "TMPDIR": task.scratch.desk, **_lone_git(task)}


def _lone_git(task: Task) -> dict[str, str]:
    return {
        "GIT_CEILING_DIRECTORIES": task.scratch.yard,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }


def _output(*argv: str) -> str:
    try:
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return (done.stdout + done.stderr).decode(errors="replace")
