"""Edits of any format inside something else: a draft, a tool call, a script or a mail."""

from __future__ import annotations

import base64
import json
import quopri
import shlex
from dataclasses import replace
from random import Random

from ..case import Case, Format
from ..text import lines_of
from . import writing
from .draft import PATCHES, Catalogue, Draft, draft
from .editing import word
from .family import Sources, case, require

FAMILIES, REFUSALS = Catalogue("solvable"), Catalogue("refuse")
_DRAFT_TAGS = ("think", "think", "thinking", "reasoning")
_DIRECTORIES = ("pkg", "my dir", "apps/site one", "it's here")


def _any_edit(rng: Random, sources: Sources, count: int | None = None) -> Draft:
    return draft(rng, sources, rng.choice(PATCHES), count=count)


def _thought(rng: Random, text: str) -> str:
    tag = rng.choice(_DRAFT_TAGS)
    body = rng.choice((text, writing.fenced(text)))
    return f"<{tag}>\nI could do this:\n\n{body}\nNo, that would be wrong.\n</{tag}>\n"


@FAMILIES.family("draft", "reply")
def _draft(rng: Random, sources: Sources, format: Format) -> Case:
    """An edit that would fit is drafted and dropped inside `<think>`, before the answer."""
    edit = _any_edit(rng, sources, 2)
    dropped = edit.drop_one().sent
    text = writing.patch(rng.choice((edit.format, *PATCHES)), [(edit.path, dropped)])
    if rng.random() < 0.3:
        text = writing.envelope("*** Delete File: notes.txt\n")
    notes = {"notes.txt": "The only copy.\n"}
    reply = f"{_thought(rng, text)}\nThis is the change:\n\n{edit.text()}"
    return case(format, edit.before | notes, reply, edit.after | notes)


@REFUSALS.family("only-a-draft", "reply")
def _only_a_draft(rng: Random, sources: Sources, format: Format) -> Case:
    """The only edit is a draft inside `<think>`."""
    edit = _any_edit(rng, sources)
    reply = f"{_thought(rng, edit.text())}\nNothing needs to change.\n"
    return case(format, edit.before, reply, None, says=("draft", *_DRAFT_TAGS[1:]))


@FAMILIES.drafted("tags-as-content", *PATCHES, count=2, change="insert")
def _tags_as_content(rng: Random, edit: Draft) -> Case:
    """One hunk adds a line that opens a tag such as `<think>`, and a later one closes it."""
    tag = rng.choice((*_DRAFT_TAGS, "path", "content", "write_to_file"))
    edit.sent = edit.meant = [
        replace(hunk, rows=(*hunk.rows[:at], ("+", line), *hunk.rows[at:]))
        for hunk, line in zip(edit.meant, (f"<{tag}>\n", f"</{tag}>\n"), strict=True)
        for at in hunk.margins[:1]
    ]
    return edit.solved()


@FAMILIES.family("json", "reply")
def _json(rng: Random, sources: Sources, format: Format) -> Case:
    """The patch is a JSON string, alone or inside a tool call."""
    edit = _any_edit(rng, sources)
    text = edit.text()
    arguments: dict[str, object] = {rng.choice(("input", "patch", "diff")): text}
    if edit.format == "search-replace" and rng.random() < 0.6:
        arguments = {"path": edit.path, "diff": "\n".join(map(writing.block, edit.sent))}
    elif edit.format == "v4a" and rng.random() < 0.3:
        arguments = {"command": ["apply_patch", text]}
    call = {"name": "apply_patch", "arguments": rng.choice((arguments, json.dumps(arguments)))}
    given = json.dumps(rng.choice((text, arguments, arguments, call)), indent=rng.choice((None, 2)))
    given = rng.choice((given, f"Calling the tool:\n\n```json\n{given}\n```\n"))
    return case(format, edit.before, given, edit.after)


@FAMILIES.family("xml", "reply")
def _xml(rng: Random, sources: Sources, format: Format) -> Case:
    """Tags give each block its file, of two that are alike; the block may be in CDATA."""
    edit = draft(rng, sources, "search-replace", count=2)
    require("]]>" not in edit.text())
    tool = rng.choice(("replace_in_file", "apply_diff"))
    between = rng.choice(("", "<task_progress>\n- [x] Find it\n</task_progress>\n"))
    opening, closing = rng.choice((("\n", ""), ("\n<![CDATA[\n", "]]>\n"), ("<![CDATA[", "]]>")))
    paths = (edit.path, f"{word(rng)}/{edit.path}")
    reply = "".join(
        f"<{tool}>\n<path>{path}</path>\n{between}"
        f"<diff>{opening}{writing.block(hunk)}{closing}</diff>\n</{tool}>\n\n"
        for path, hunk in zip(paths, edit.sent, strict=True)
    )
    return edit.on_copies(format, paths, reply)


@FAMILIES.family("heredoc-cd", "reply")
def _heredoc_cd(rng: Random, sources: Sources, format: Format) -> Case:
    """A script changes directory before its heredoc, and the root has a file of the same name."""
    edit = draft(rng, sources, rng.choice(("v4a", "v4a", "unified")))
    directory = rng.choice(_DIRECTORIES)
    quoted = rng.choice((shlex.quote(directory), f'"{directory}"'))
    command = "apply_patch" if edit.format == "v4a" else "patch -p1"
    end, joint = rng.choice(("EOF", "PATCH")), rng.choice((" && ", " && ", "\n"))
    script = f"cd {quoted}{joint}{command} <<'{end}'\n{edit.text()}{end}\n"
    before, after = edit.in_directory(directory)
    return case(format, before, rng.choice((script, writing.fenced(script, "bash"))), after)


def _mail(rng: Random, number: int, body: str, encoding: str) -> str:
    if encoding.lower() == "base64":
        body = base64.encodebytes(body.encode()).decode()
    elif encoding.lower() == "quoted-printable":
        body = quopri.encodestring(body.encode()).decode()
    header = rng.choice(("Content-Transfer-Encoding", "content-transfer-encoding"))
    return (
        f"From {rng.getrandbits(160):040x} Mon Sep 17 00:00:00 2001\n"
        f"From: Example <dev@example.invalid>\nSubject: [PATCH {number}/2] Tidy the names\n"
        f"MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n{header}: {encoding}\n\n"
        f"{body}\n"
    )


def _git_diff(edit: Draft) -> str:
    return f"diff --git a/{edit.path} b/{edit.path}\n{edit.text()}-- \n2.39.5\n"


@FAMILIES.family("mail-encoded", "reply")
def _mail_encoded(rng: Random, sources: Sources, format: Format) -> Case:
    """A series of two mails, one or both in base64 or quoted-printable."""
    edits = draft(rng, sources, "unified"), draft(rng, sources, "unified")
    require(edits[0].path != edits[1].path)
    coded = ("base64", "BASE64", "quoted-printable", "Quoted-Printable")
    encodings = rng.sample([rng.choice(coded), rng.choice(("8bit", "8bit", *coded))], 2)
    mails = [
        _mail(rng, number, f"They were caf\xe9 = bistro.\n---\n{_git_diff(edit)}", encoding)
        for number, (edit, encoding) in enumerate(zip(edits, encodings, strict=True), 1)
    ]
    one, two = edits
    return case(format, one.before | two.before, "".join(mails), one.after | two.after)


@FAMILIES.drafted("mail-commentary", "unified", count=2, context=(3, 3))
def _mail_commentary(rng: Random, edit: Draft) -> Case:
    """A mail has an interdiff that would fit, or a sentence that starts with `diff --git`."""
    aside = edit.drop_one()
    message = "The header that starts with\ndiff --git is left as it is.\n---\n"
    if rng.random() < 0.7:
        interdiff = lines_of(_git_diff(aside))[:-2]
        message = "Shorter.\n---\nInterdiff against v1:\n" + "".join(f"  {x}" for x in interdiff)
    return edit.solved(_mail(rng, 1, f"{message}\n{_git_diff(edit)}", "8bit"))


@FAMILIES.drafted("coloured", "unified")
def _coloured(rng: Random, edit: Draft) -> Case:
    """The diff has a terminal's colour codes."""
    colours = {"-": "\x1b[31m", "+": "\x1b[32m", "@": "\x1b[36m", " ": ""}
    lines = lines_of(edit.text())
    text = "".join(f"\x1b[1m{line[:-1]}\x1b[m\n" for line in lines[:2])
    text += "".join(f"{colours[line[0]]}{line[:-1]}\x1b[m\n" for line in lines[2:])
    return edit.solved(text, may_refuse=True, says=("colour", "color", "ansi", "escape"))


@FAMILIES.drafted("wrapped-line", "unified", "v4a", count=2, context=(0, 2), change="replace")
def _wrapped_line(rng: Random, edit: Draft) -> Case:
    """A mailer has wrapped an added line, and its tail must not be lost."""
    line = edit.sent[0].signed("+")[-1]
    head, _, tail = line.rpartition(" ")
    require(head.strip() and tail[0].isalpha() and edit.text().count(f"\n+{line}") == 1)
    text = edit.text().replace(f"\n+{line}", f"\n+{head}\n{tail}")
    return edit.solved(text, may_refuse=True)
