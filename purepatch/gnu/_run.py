"""Takes a patch section by section, as GNU patch does: what fits is written as it goes."""

from __future__ import annotations

import os
import re
import stat

from .._text import encode, split_lines
from .._tree.node import FILE, Entry
from ._console import Fatal, plural
from ._directory import Change, Directory, OutputFile
from ._flags import Flags
from ._hunks import Attempt
from ._output import rejects_text
from ._read import BINARY, CONTEXT, ED, NORMAL, Section
from ._read.header import ABSENT, time_of
from ._target import Target

_NO_PATCH = "  I can't seem to find a patch in there anywhere."
_KINDS = {BINARY: "a git binary diff", ED: "an ed script"}
_RULE = "-" * 26
_ANY_OWNER = (-1, -1)  # an entry with an owner gets its mode exactly, whatever the umask


class Run:
    has_failed = False
    has_read_output = False  # the file that `-o` names is also one to patch

    def __init__(self, text: str, flags: Flags, directory: Directory) -> None:
        self._text = text
        self._flags, self._console = flags, flags.console
        self._directory = directory
        self._all_rejects = flags.reject_file and OutputFile(flags.reject_file, FILE, flags.console)
        self.output: list[str] = []  # for `-o`

    def apply(self) -> None:
        section = Section(self._text, self._flags)
        try:
            while target := self._next(section):
                self._apply_section(section, target)
                section = Section(self._text, self._flags, section)
        except Exception:
            self._directory.write_waiting()
            raise
        self._directory.finish()

    def _next(self, section: Section) -> Target | None:
        """Reads the section's header and chooses its file. None if there is no more to do."""
        flags, console, text, position = self._flags, self._console, self._text, section.start
        if position and position == len(text):
            console.detail("done")
            return None
        console.detail("Hmm...", end="")
        if not section.find(flags.operand is None and not flags.posix):
            if position:
                console.detail("  Ignoring the trailing garbage.\ndone")
                return None
            console.detail(_NO_PATCH)
            if text:
                raise Fatal("Only garbage was found in the patch input.")
            if flags.operand and flags.output:  # an empty patch copies the file
                self._apply_section(section, Target(section, flags, self._directory))
                console.detail("Hmm..." + _NO_PATCH)
            return None
        target = Target(section, flags, self._directory)
        if not target.is_skipped:
            self._introduce(section, target)
        # Only now: GNU patch chooses a name by the tree as it was before a git diff's changes.
        name = None if target.is_skipped else target.destination
        if not section.header.is_git:
            self._directory.write_waiting()
        elif name:
            self._directory.claim(name, target.name)
        return target

    def _introduce(self, section: Section, target: Target) -> None:
        flags, console, cursor = self._flags, self._console, section.cursor
        is_new_style = section.kind == CONTEXT and not section.is_old_style
        kind = "a new-style context diff" if is_new_style else f"a {section.kind} diff"
        kind = _KINDS.get(section.kind, kind)
        console.detail(
            f"  {'The next patch looks' if section.start else 'Looks'} like {kind} to me..."
        )
        if cursor.indent:
            console.note(f"(Patch is indented {plural(cursor.indent, 'space')}.)")
        cursor.strips_cr &= not flags.binary
        if cursor.strips_cr:
            console.note("(Stripping trailing CRs from patch; use --binary to disable.)")
        is_lost = target.name is None
        if is_lost:
            console.note(f"can't find file to patch at input line {section.first_line}")
            if section.kind not in (NORMAL, ED):
                did = "should have used the" if flags.strip is None else "used the wrong"
                console.note(f"Perhaps you {did} -p or --strip option?")
        if (is_lost or console.is_verbose) and section.start < cursor.position:
            lines = split_lines(cursor.text[section.start : cursor.position])
            quoted = "".join("|" + line for line in lines)
            console.say(f"The text leading up to this was:\n{_RULE}\n{quoted}{_RULE}")
        if is_lost:
            target.is_skipped = True
            if flags.force or flags.batch:
                console.say("No file to patch.  Skipping patch.")
            else:
                console.say("File to patch: \nSkip this patch? [y] ")
                console.note("Skipping patch.")

    def _apply_section(self, section: Section, target: Target) -> None:
        flags, console = self._flags, self._console
        name = flags.output or target.destination
        saves_rejects, counts_rejects, entry = not target.is_skipped, True, None
        if not (target.is_skipped or target.file_type):
            change = " to ".join(f"0{stat.S_IFMT(mode):o}" for mode in target.modes)
            shown = console.quoted(target.name or "")
            console.say(f"File {shown}: can't change file type from {change}.")
            target.is_skipped, saves_rejects = True, False
        if target.name and name and not target.is_skipped:
            names = (target.destination or "", target.name)
            if barred := [each for each in names if not self._directory.is_reachable(each)]:
                console.say(f"Invalid file name {console.quoted(barred[0])} -- skipping patch")
                target.is_skipped, saves_rejects, counts_rejects = True, False, False
            else:
                entry = self._open(section, target, target.name, name)
        attempt = Attempt(entry.text() if entry else "", target, flags)
        for hunk in section.listings():
            attempt.add(hunk)
        self.has_failed |= attempt.has_conflicts
        if target.is_skipped:
            self.has_failed = True
        elif flags.output is not None:
            self.output.append(attempt.result())
        else:
            self._write(section, target, attempt, entry)
        if attempt.rejects and counts_rejects:
            self._reject(section, target, attempt, name if saves_rejects else None)

    def _refusal(self, section: Section, target: Target, source: str) -> str:
        flags, console = self._flags, self._console
        status, shown = self._directory.status(source), console.quoted(source)
        if status and stat.S_IFMT(status.st_mode) != target.file_type:
            noun = "symbolic link" if target.is_link else "regular file"
            return f"File {shown} is not a {noun} -- refusing to patch"
        if status and not target.is_link and not os.access(source, os.W_OK):
            if flags.read_only == "fail":
                return f"File {shown} is read-only; refusing to patch"
            if flags.read_only == "warn":
                console.say(f"File {shown} is read-only; trying to patch anyway")
        shown = console.quoted(flags.output or target.destination or "")
        return (
            f"File {shown}: git binary diffs are not supported." if section.kind == BINARY else ""
        )

    def _open(self, section: Section, target: Target, source: str, name: str) -> Entry | None:
        console = self._console
        refusal = self._refusal(section, target, source)
        is_read = not refusal and self._directory.status(source)
        entry = self._directory.read(source, follows=True) if is_read else None
        if self._flags.output is None and not self._flags.dry_run:
            self._directory.make_directories(name)
        if refusal:
            console.say(refusal)
            target.is_skipped = True
            return None
        if section.kind == ED:
            raise Fatal(f"ed scripts are not supported: one starts at line {section.first_line}")
        if output := self._flags.output:
            self.has_read_output |= os.path.realpath(output) == os.path.realpath(source)
        if words := section.header.prerequisite:
            self._check_version(words[0], entry.text() if entry else "")
        origin = ""
        if source != name:
            verb = {"rename": "renamed", "copy": "copied"}.get(target.move, "read")
            origin = f" ({verb} from {source})"
        elif target.move == "rename":
            origin = f" (already renamed from {target.before.name or '(null)'})"
        verb = "checking" if self._flags.dry_run else "patching"
        noun = "symbolic link" if target.is_link else "file"
        console.note(f"{verb} {noun} {console.quoted(name)}{origin}")
        console.detail("Using Plan A...")
        return entry

    def _check_version(self, word: str, text: str) -> None:
        console = self._console
        doubt = f"file doesn't appear to be the {console.quoted(word)} version --"
        if re.search(rf"(?<!\S){re.escape(word)}(?!\S)", text, re.ASCII):
            console.detail(f"Good.  This file appears to be the {console.quoted(word)} version.")
        elif self._flags.force:
            console.note(f"Warning: this {doubt} patching anyway.")
        elif self._flags.batch:
            raise Fatal(f"This {doubt} aborting.")
        else:
            console.say(f"This {doubt} patch anyway? [n] ")
            raise Fatal("aborted")

    def _write(self, section: Section, target: Target, attempt: Attempt, old: Entry | None) -> None:
        flags, directory = self._flags, self._directory
        source, name, text = target.name, target.destination, attempt.result()
        assert source and name
        backs_up = flags.backup or (flags.backup_if_mismatch and not attempt.is_exact)
        deletes = target.state_after == ABSENT and (flags.remove_empty_files or not flags.posix)
        if text and deletes and not (flags.merge and self.has_failed):
            self.has_failed, attempt.is_exact = True, False
            shown = self._console.quoted(name)
            self._console.note(f"Not deleting file {shown} as content differs from patch")
        if flags.dry_run:
            return
        if not text and (deletes or flags.remove_empty_files or target.is_link):
            directory.remove(name, backs_up)
            return
        if target.move == "rename":  # writing to the same name calls this off
            directory.remove(source, backs_up)
        change, mode = Change(name, backs_up), target.new_mode
        if len(attempt.rejects) < attempt.count or mode or target.move:
            kind = stat.S_IFLNK if target.is_link else stat.S_IFREG
            entry = (old or Entry(b"", kind | FILE & 0o777)).but(content=encode(text))
            if mode:
                entry.mode, entry.owner = kind | mode & 0o777, entry.owner or _ANY_OWNER
            time = self._time(target, attempt.is_exact) if flags.sets_time else None
            change = Change(name, backs_up, entry, time)
        directory.make(change, waits=section.header.is_git and target.state_before != ABSENT)

    def _time(self, target: Target, is_exact: bool) -> int | None:
        zone = 0 if self._flags.is_utc else None
        old, new = (time_of(side.stamp, zone) for side in (target.before, target.after))
        if target.after.is_null and not target.after.stamp:
            new = 0  # the date of /dev/null
        if new is None or self._flags.force:
            return new
        status = self._directory.status(target.name or "")
        is_dated = status and old is not None and target.state_before != ABSENT
        if is_dated and status and status.st_mtime_ns != old:
            why = "time"
        elif not is_exact:
            why = "contents"
        else:
            return new
        shown = self._console.quoted(target.destination or "")
        self._console.say(f"Not setting time of file {shown} ({why} mismatch)")
        return None

    def _reject(self, section: Section, target: Target, attempt: Attempt, name: str | None) -> None:
        flags, console = self._flags, self._console
        self.has_failed = True
        verdict = "ignored" if target.is_skipped else "FAILED"
        tally = f"{len(attempt.rejects)} out of {plural(attempt.count, 'hunk')} {verdict}"
        if name is None or flags.dry_run or flags.reject_file == "-":
            console.say(tally)
            return
        name = flags.reject_file or name + ".rej"
        console.say(f"{tally} -- saving rejects to file {console.quoted(name)}")
        text = rejects_text(section, attempt.rejects, target.reverse, flags.reject_format)
        if self._all_rejects:
            self._all_rejects.add(encode(text))
        else:
            self._directory.add_rejects(name, text)
