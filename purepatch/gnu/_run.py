"""Takes a patch section by section, as GNU patch does: what fits is written as it goes."""

from __future__ import annotations

import os
import re
import stat

from .._files.tree import FILE, Entry
from .._formats.sections import ABSENT, BINARY, CONTEXT, NORMAL, Section, seconds_of
from .._source import Source
from .._text import encode, split_lines
from ._console import Console, Fatal, plural
from ._hunks import Attempt
from ._options import Options
from ._rejects import rejects_text
from ._target import Target
from ._workspace import Change, Outlet, Workspace

_NO_PATCH = "  I can't seem to find a patch in there anywhere."
_RULE = "-" * 26
_ANY_OWNER = (-1, -1)  # an entry with an owner gets its mode exactly, whatever the umask


class Run:
    has_failed = False
    has_read_output = False  # the file that `-o` names is also one to patch

    def __init__(self, text: str, options: Options, console: Console) -> None:
        self._patch = Source(text)
        self._options = options
        self._console = console
        self._workspace = Workspace(options, console)
        self._rejects: dict[str, str] = {}
        self._all_rejects = Outlet(options.reject_file, FILE) if options.reject_file else None
        self._uncounted = 0  # GNU patch leaves no-newline markers out of its line numbers
        self.output: list[str] = []  # for `-o`

    def apply(self) -> None:
        position = 0
        try:
            while found := self._next(position):
                self._apply_section(*found)
                position = found[0].cursor.position
                self._uncounted += found[0].cursor.markers
        except Exception:
            self._workspace.catch_up()
            raise
        self._workspace.finish()

    def _next(self, position: int) -> tuple[Section, Target] | None:
        options, console, text = self._options, self._console, self._patch.text
        if position and position == len(text):
            console.detail("done")
            return None
        console.detail("Hmm...", end="")
        section = Section(text, position)
        is_found = section.find(options.operand is None, options.only)
        self._tell_of_half_line(section)
        if not is_found:
            if position:
                console.detail("  Ignoring the trailing garbage.\ndone")
                return None
            console.detail(_NO_PATCH)
            if text:
                raise Fatal("Only garbage was found in the patch input.")
            if options.operand and options.output:  # an empty patch copies the file
                target = Target(section, options, console, self._workspace)
                target.choose()
                self._apply_section(section, target)
                console.detail("Hmm..." + _NO_PATCH)
            return None
        if not section.git:
            self._workspace.catch_up()
        target = Target(section, options, console, self._workspace)
        target.choose()
        if not target.is_skipped:
            self._introduce(section, target)
        section.cursor.strips_cr &= not options.binary
        return section, target

    def _introduce(self, section: Section, target: Target) -> None:
        options, console, cursor = self._options, self._console, section.cursor
        kind = "git binary" if section.kind == BINARY else section.kind
        if kind == CONTEXT and not (section.is_old_style or cursor.strips_cr):
            kind = "new-style context"
        console.detail(
            f"  {'The next patch looks' if section.start else 'Looks'} like a {kind} diff to me..."
        )
        if cursor.indent:
            console.note(f"(Patch is indented {plural(cursor.indent, 'space')}.)")
        if cursor.strips_cr and not options.binary:
            console.note("(Stripping trailing CRs from patch; use --binary to disable.)")
        is_lost = target.name is None
        if is_lost:
            line = min(self._patch.line_at(cursor.position) + 1, self._patch.line_count())
            console.note(f"can't find file to patch at input line {line - self._uncounted}")
            if section.kind != NORMAL:
                did = "should have used the" if options.strip is None else "used the wrong"
                console.note(f"Perhaps you {did} -p or --strip option?")
        if (is_lost or console.is_verbose) and section.start < cursor.position:
            lines = split_lines(cursor.text[section.start : cursor.position])
            quoted = "".join("|" + line for line in lines)
            console.say(f"The text leading up to this was:\n{_RULE}\n{quoted}{_RULE}")
        if is_lost:
            target.is_skipped = True
            if options.force or options.batch:
                console.say("No file to patch.  Skipping patch.")
            else:
                console.say("File to patch: \nSkip this patch? [y] ")
                console.note("Skipping patch.")

    def _apply_section(self, section: Section, target: Target) -> None:
        options, console = self._options, self._console
        name = options.output or target.destination
        has_rejects, tallies, entry = not target.is_skipped, True, None
        if target.name and name and not target.is_skipped:
            if not all(map(self._workspace.is_reachable, (target.name, target.destination or ""))):
                shown = console.quoted(target.destination or "")
                console.say(f"Invalid file name {shown} -- skipping patch")
                target.is_skipped, has_rejects, tallies = True, False, False
            elif refusal := self._refusal(section, target, target.name):
                console.say(refusal)
                target.is_skipped = True
            else:
                entry = self._open(section, target, target.name, name)
        attempt = Attempt(entry.text() if entry else "", target, options, console)
        try:
            for hunk in section.hunks():
                self._tell_of_half_line(section)
                attempt.add(hunk)
        finally:
            self._tell_of_half_line(section)
        if target.is_skipped:
            self.has_failed = True
        elif options.output is not None:
            self.output.append(attempt.result())
        else:
            self._write(section, target, attempt, entry)
        if attempt.rejects and tallies:
            self._reject(section, target, attempt, name if has_rejects else None)

    def _refusal(self, section: Section, target: Target, source: str) -> str:
        options, console = self._options, self._console
        status = self._workspace.status(source)
        if status and stat.S_IFMT(status.st_mode) != target.file_type:
            noun = "symbolic link" if target.is_link else "regular file"
            return f"File {console.quoted(source)} is not a {noun} -- refusing to patch"
        shown = console.quoted(options.output or target.destination or "")
        is_replaced = options.output is None and source == target.destination
        if status and is_replaced and not target.is_link and not os.access(source, os.W_OK):
            if options.read_only == "fail":
                return f"File {shown} is read-only; refusing to patch"
            if options.read_only == "warn":
                console.say(f"File {shown} is read-only; trying to patch anyway")
        return f"File {shown}: git binary diffs are not supported." * (section.kind == BINARY)

    def _open(self, section: Section, target: Target, source: str, name: str) -> Entry | None:
        console = self._console
        entry = self._workspace.read(source) if self._workspace.status(source) else None
        if output := self._options.output:
            self.has_read_output |= os.path.realpath(output) == os.path.realpath(source)
        if section.prerequisite:
            self._check_version(section.prerequisite, entry.text() if entry else "")
        origin = ""
        if source != name:
            verb = {"rename": "renamed", "copy": "copied"}.get(target.move, "read")
            origin = f" ({verb} from {source})"
        elif target.move == "rename":
            origin = f" (already renamed from {target.before.name})"
        verb = "checking" if self._options.dry_run else "patching"
        noun = "symbolic link" if target.is_link else "file"
        console.note(f"{verb} {noun} {console.quoted(name)}{origin}")
        console.detail("Using Plan A...")
        return entry

    def _check_version(self, word: str, text: str) -> None:
        console = self._console
        doubt = f"file doesn't appear to be the {console.quoted(word)} version --"
        if re.search(rf"(?<!\S){re.escape(word)}(?!\S)", text, re.ASCII):
            console.detail(f"Good.  This file appears to be the {console.quoted(word)} version.")
        elif self._options.force:
            console.note(f"Warning: this {doubt} patching anyway.")
        elif self._options.batch:
            raise Fatal(f"This {doubt} aborting.")
        else:
            console.say(f"This {doubt} patch anyway? [n] ")
            raise Fatal("aborted")

    def _write(self, section: Section, target: Target, attempt: Attempt, old: Entry | None) -> None:
        options, workspace = self._options, self._workspace
        source, name, text = target.name, target.destination, attempt.result()
        assert source and name
        backs_up = options.backup or (options.backup_if_mismatch and not attempt.is_exact)
        deletes = target.after.state == ABSENT
        if text and deletes:
            self.has_failed, attempt.is_exact = True, False
            shown = self._console.quoted(name)
            self._console.note(f"Not deleting file {shown} as content differs from patch")
        if options.dry_run:
            return
        if target.move == "rename":  # writing to the same name calls this off
            workspace.remove(source, backs_up)
        if not text and (deletes or options.remove_empty_files or target.is_link):
            workspace.remove(name, backs_up)
            return
        change = Change(name, None, backs_up)
        mode = target.after.mode if target.after.mode != target.before.mode else None
        if len(attempt.rejects) < attempt.count or mode or target.move:
            kind = target.file_type
            change.entry = (old or Entry(b"", kind | FILE & 0o777)).but(content=encode(text))
            if mode:
                change.entry.mode = kind | mode & 0o777
                change.entry.owner = change.entry.owner or _ANY_OWNER
            change.time = self._time(target, attempt.is_exact) if options.sets_time else None
        workspace.make(change, waits=bool(section.git) and target.before.state != ABSENT)

    def _time(self, target: Target, is_exact: bool) -> float | None:
        zone = 0 if self._options.is_utc else None
        old, new = (seconds_of(side.stamp, zone) for side in (target.before, target.after))
        if target.after.is_null and not target.after.stamp:
            new = 0  # the date of /dev/null
        if new is None or self._options.force:
            return new
        status = self._workspace.status(target.name or "")
        is_dated = status and old is not None and target.before.state != ABSENT
        if is_dated and status and abs(status.st_mtime - (old or 0)) > 1e-6:
            why = "time"
        elif not is_exact:
            why = "contents"
        else:
            return new
        shown = self._console.quoted(target.destination or "")
        self._console.say(f"Not setting time of file {shown} ({why} mismatch)")
        return None

    def _reject(self, section: Section, target: Target, attempt: Attempt, name: str | None) -> None:
        options, console = self._options, self._console
        self.has_failed = True
        verdict = "ignored" if target.is_skipped else "FAILED"
        tally = f"{len(attempt.rejects)} out of {plural(attempt.count, 'hunk')} {verdict}"
        if name is None or options.dry_run or options.reject_file == "-":
            console.say(tally)
            return
        name = options.reject_file or name + ".rej"
        console.say(f"{tally} -- saving rejects to file {console.quoted(name)}")
        text = rejects_text(section, attempt.rejects, target.reverse, options.reject_format)
        if self._all_rejects:
            self._all_rejects.add(encode(text))
        else:
            self._rejects[name] = self._rejects.get(name, "") + text
            self._workspace.write(name, Entry(self._rejects[name], FILE))

    def _tell_of_half_line(self, section: Section) -> None:
        for _ in range(section.cursor.half_lines):
            self._console.say("patch unexpectedly ends in middle of line")
        section.cursor.half_lines = 0
