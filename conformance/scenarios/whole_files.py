"""Files given whole, as Aider and Cline ask for them. They may replace what is there."""

from __future__ import annotations

from random import Random

from ..case import Case, Format
from . import fairness, writing
from .draft import Catalogue, Draft, draft
from .editing import comment, word
from .family import Sources, case, require
from .hunks import indentation

FAMILIES, REFUSALS = Catalogue("solvable"), Catalogue("refuse")
_MOST_LINES = 300
_PLACEHOLDERS = ("... rest unchanged ...", "... existing code ...", "rest of the file is unchanged")


def _rewrite(rng: Random, sources: Sources) -> Draft:
    edit = draft(rng, sources, "search-replace")
    # Tools differ on the blank lines around a file's content.
    require(len(edit.lines) <= _MOST_LINES and edit.lines[0].strip() and edit.lines[-1].strip())
    return edit


def _given(rng: Random, files: dict[str, str]) -> str:
    write = rng.choice((writing.whole_in_fence, writing.whole_in_tags))
    return "Here it is in full.\n\n" + "\n".join(write(*file) for file in files.items())


@FAMILIES.family("replaced", "whole-file")
def _replaced(rng: Random, sources: Sources, format: Format) -> Case:
    """A file's new content, in a fence under its name or in `<write_to_file>`."""
    edit = _rewrite(rng, sources)
    return case(format, edit.before, _given(rng, edit.after), edit.after)


@FAMILIES.family("several-files", "whole-file")
def _several_files(rng: Random, sources: Sources, format: Format) -> Case:
    """One file is replaced, and another made in a new directory."""
    edit, other = _rewrite(rng, sources), _rewrite(rng, sources)
    after = edit.after | {f"{word(rng)}/{other.path}": other.before[other.path]}
    return case(format, edit.before, _given(rng, after), after)


@FAMILIES.family("edit-as-content", "whole-file")
def _edit_as_content(rng: Random, sources: Sources, format: Format) -> Case:
    """The new file is a page that shows a patch, which would fit another file."""
    edit = draft(rng, sources, rng.choice(("unified", "search-replace", "v4a")), count=1)
    page = {
        "docs/patching.md": f"# Patching\n\nSend this:\n\n{writing.fenced(edit.text())}\nDone.\n"
    }
    return case(format, edit.before, _given(rng, page), edit.before | page, may_refuse=True)


@REFUSALS.family("placeholder", "whole-file")
def _placeholder(rng: Random, sources: Sources, format: Format) -> Case:
    """A comment that says "the rest is unchanged" stands for half of the file."""
    edit, words = _rewrite(rng, sources), rng.choice(_PLACEHOLDERS)
    require(not fairness.places([words], edit.lines))
    size = len(edit.lines) // 2
    at = rng.randint(1, len(edit.lines) - size)
    remark = indentation(edit.lines[at]) + comment(edit.path, words)
    text = "".join([*edit.lines[:at], remark, *edit.lines[at + size :]])
    return case(
        format,
        edit.before,
        _given(rng, {edit.path: text}),
        None,
        says=(words, "placeholder", "unchanged"),
    )


@REFUSALS.family("cut-off", "whole-file")
def _cut_off(rng: Random, sources: Sources, format: Format) -> Case:
    """The reply stops before the fence or the tag is closed."""
    edit = _rewrite(rng, sources)
    text = _given(rng, edit.after)
    return case(format, edit.before, text[: int(len(text) * rng.uniform(0.5, 0.85))], None)
