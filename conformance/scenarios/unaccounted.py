"""Replies in which something beside the edit changes its meaning, and must not be passed over."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from random import Random

from ..case import Case, Format
from ..text import lines_of
from . import fairness, hunks, writing
from .draft import PATCHES, Catalogue, Draft, draft
from .editing import word
from .family import Sources, case, require

FAMILIES, REFUSALS = Catalogue("solvable", 20), Catalogue("refuse", 20)
Arguments = Mapping[str, object]
Call = tuple[str, Arguments]
_NOTES = {"notes.txt": "The only copy.\n"}
_MOVE: Call = ("move_file", {"source": "notes.txt", "destination": "old/notes.txt"})
_DELETE: Call = ("delete_file", {"path": "notes.txt"})
_UNKNOWN_CALLS: tuple[Call, ...] = (
    ("sort_lines", {"file": "notes.txt"}),
    ("append_line", {"filename": "notes.txt", "line": "Checked."}),
    ("substitute", {"target": "notes.txt", "from": "only", "to": "first"}),
)
_REASONING = (
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("[THINK]", "[/THINK]"),
    ("<scratchpad>", "</scratchpad>"),
    ("<seed:think>", "</seed:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7"),
)
_MENTIONS = (
    "The {stem} module needs the same care.",
    "Now for {path}, which is stale too.",
    "\u7136\u540e\u4fee\u6539{name}\u6587\u4ef6\u3002",
    "Dasselbe gilt f\xfcr {stem}:",
)


def _edit_call(edit: Draft, **more: object) -> Call:
    (hunk,) = edit.sent
    old, new = ("".join(side)[:-1] for side in (hunk.old, hunk.new))
    return "edit_file", {"path": edit.path, "old_string": old, "new_string": new, **more}


def _calls(rng: Random, format: Format, calls: list[Call]) -> str:
    """As JSON, or else in one of two syntaxes of tags."""
    if format == "json-edit":
        return json.dumps([{"name": name, "arguments": arguments} for name, arguments in calls])
    call, argument = rng.choice(
        (
            ('<invoke name="{}">\n{}</invoke>\n', '<parameter name="{}">{}</parameter>\n'),
            (
                "<tool_call>\n<function={}>\n{}</function>\n</tool_call>\n",
                "<parameter={}>\n{}\n</parameter>\n",
            ),
        )
    )
    return "".join(
        call.format(name, "".join(argument.format(*pair) for pair in arguments.items()))
        for name, arguments in calls
    )


@REFUSALS.family("argument-unmet", "json-edit", "reply")
def _argument_unmet(rng: Random, sources: Sources, format: Format) -> Case:
    """A call has an argument that rules out its one match, or whose meaning nobody knows."""
    edit = draft(rng, sources, "str-replace")
    require(edit.meant[0].start > 3)
    choices: tuple[Arguments, ...] = (
        {"expected_replacements": 2},
        {"occurrence": 2},
        {"start_line": 1, "end_line": 2},
        {"cwd": "elsewhere"},
        {"encoding": "base64"},
        {f"unless_{word(rng)}": "set"},
    )
    text = _calls(rng, format, [_edit_call(edit, **rng.choice(choices))])
    return case(format, edit.before, text, None)


@REFUSALS.family("call-beside", "json-edit", "reply")
def _call_beside(rng: Random, sources: Sources, format: Format) -> Case:
    """Beside the edit, a call to a tool that no patcher has would change another file."""
    edit = draft(rng, sources, "str-replace")
    name, arguments = rng.choice(_UNKNOWN_CALLS)
    text = _calls(rng, format, rng.sample([_edit_call(edit), (name, arguments)], 2))
    if format == "reply" and rng.random() < 0.5:
        patch = writing.patch(rng.choice(PATCHES), [(edit.path, edit.sent)])
        other = _calls(rng, rng.choice(("json-edit", "reply")), [(name, arguments)])
        text = f"{writing.fenced(patch)}\n{other}\n"
    return case(format, edit.before | _NOTES, text, None)


@FAMILIES.family("move-beside", "json-edit", "reply")
def _move_beside(rng: Random, sources: Sources, format: Format) -> Case:
    """Beside the edit, a call moves or deletes another file."""
    edit, moves = draft(rng, sources, "str-replace"), rng.random() < 0.5
    text = _calls(rng, format, rng.sample([_edit_call(edit), _MOVE if moves else _DELETE], 2))
    after = edit.after | ({"old/notes.txt": _NOTES["notes.txt"]} if moves else {})
    return case(format, edit.before | _NOTES, text, after, may_refuse=True)


@FAMILIES.family("read-beside", "json-edit")
def _read_beside(rng: Random, sources: Sources, format: Format) -> Case:
    """The edit explains itself in an argument, and a second call only reads a file."""
    edit = draft(rng, sources, "str-replace")
    remark = {rng.choice(("explanation", "description", "instruction")): "Use the newer name."}
    calls = [_edit_call(edit, **remark), ("read_file", {"path": "notes.txt"})]
    text = _calls(rng, format, rng.sample(calls, 2))
    return case(format, edit.before | _NOTES, text, edit.after | _NOTES)


def _with_an_aside(rng: Random, sources: Sources) -> tuple[Draft, str]:
    """An edit, and the text of another that would fit as well."""
    edit = draft(rng, sources, rng.choice(PATCHES), count=2)
    return edit, edit.drop_one().text()


@FAMILIES.family("other-reasoning-marks", "reply")
def _other_reasoning_marks(rng: Random, sources: Sources, format: Format) -> Case:
    """An edit is drafted and dropped between reasoning marks other than `<think>`."""
    (edit, dropped), (opening, closing) = _with_an_aside(rng, sources), rng.choice(_REASONING)
    reply = f"{opening}\nPerhaps:\n\n{dropped}\nNo, not that.\n{closing}\n\n{edit.text()}"
    return case(format, edit.before, reply, edit.after, may_refuse=True)


@REFUSALS.family("quoted-edit", "reply")
def _quoted_edit(rng: Random, sources: Sources, format: Format) -> Case:
    """A second edit stands in a quotation, and nothing says whether it is to be made."""
    edit, other = _with_an_aside(rng, sources)
    parts = [writing.fenced(edit.text()), "".join(f"> {x}" for x in lines_of(other))]
    return case(format, edit.before, "\nAlso:\n\n".join(rng.sample(parts, 2)), None, "policy")


@FAMILIES.family("bare-cd", *PATCHES)
def _bare_cd(rng: Random, sources: Sources, format: Format) -> Case:
    """A command changes directory before the edit, and the root has a file of the same name."""
    edit, directory = draft(rng, sources, format), word(rng)
    command = rng.choice(("cd {}\n", "cd ./{}/\n", "pushd {}\n")).format(directory)
    reply = rng.choice((command, f"{writing.fenced(command, 'sh')}\n")) + edit.text()
    before, after = edit.in_directory(directory)
    return case(format, before, reply, after, may_refuse=True)


@REFUSALS.drafted("never-closed", *PATCHES, count=2)
def _never_closed(rng: Random, edit: Draft) -> Case:
    """The reply stops between two hunks, inside a fence or a tag that it has opened."""
    opening = rng.choice(("```\n", "```diff\n", "<patch>\n"))
    text = replace(edit, sent=edit.sent[:1]).text().removesuffix("*** End Patch\n")
    return edit.refused(f"Two changes are needed.\n\n{opening}{text}")


@REFUSALS.drafted("cut-at-a-line-end", "unified", change="replace")
def _cut_at_a_line_end(rng: Random, edit: Draft) -> Case:
    """A diff stops after a changed line, short of the lines that its header counts."""
    hunk, lines = edit.sent[-1], lines_of(edit.text())
    lost = hunk.margins[1] + rng.randint(1, len(hunk.signed("+")))
    return edit.refused("".join(lines[:-lost]))


@FAMILIES.family("closed-but-short", "reply")
def _closed_but_short(rng: Random, sources: Sources, format: Format) -> Case:
    """A diff ends on a changed line, short of its counts, inside a wrapper that does close."""
    edit = draft(rng, sources, "unified", count=1, context=(2, 3), change="replace")
    require(edit.sent[0].signed("+")[-1].strip())
    edit.sent = [edit.sent[0].trimmed(0, edit.sent[0].margins[1])]
    require(fairness.has_one_place(edit.sent[0], edit.lines))
    text = hunks.unified(edit.path, edit.sent, hunks.headers(edit.meant))
    wrapped = (writing.fenced(text, "diff"), f"<patch>\n{text}</patch>\n")
    given = rng.choice((*wrapped, json.dumps({"patch": text[:-1]})))
    return case(format, edit.before, given, edit.after)


@FAMILIES.drafted("named-in-prose", "search-replace", count=2)
def _named_in_prose(rng: Random, edit: Draft) -> Case:
    """Only a sentence, in some language, says that the second block is for another file."""
    other = PurePosixPath(edit.path).with_stem(word(rng))
    mention = rng.choice(_MENTIONS).format(path=other, name=other.name, stem=other.stem)
    first, second = (writing.fenced(writing.block(hunk)) for hunk in edit.sent)
    made = edit.on_copies(
        edit.format, (edit.path, str(other)), f"{edit.path}\n{first}\n{mention}\n\n{second}"
    )
    return replace(made, may_refuse=True)
