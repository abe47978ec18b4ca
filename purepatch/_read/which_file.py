"""Gives a file to an edit that has no header, from the prose since the last edit.

A name alone on a line is the edit's own. Without one, the edit takes the last edit's file, but only
if the prose mentions no other. Where a sentence does, the edit must fit just one of the files.
"""

from __future__ import annotations

from .._model import FilePatch
from . import names
from .doubts import Prose, name_as, name_like
from .names import Line
from .preview import MOST_COMPARED, Preview

_NOT_PLAIN = "put the file's name alone on the line above it"
# The files that prose mentions, each with whether it is introduced, as by "Then, in b.py:".
Mentions = dict[str, bool]


def name_by_look(file: FilePatch, prose: Prose, last: FilePatch | None) -> None:
    """Names the entry with no tree to ask."""
    for line in names.lines_above(prose):
        name = line.name
        if line.is_doubtful or not line.is_a_name:
            found = names.files_in(line.text) if line.introduces and not line.distance else []
            if len(found) != 1 or (last and not names.ends_in(line.text, found[0])):
                continue
            name = found[0]
        if last and f"/{last.path}".endswith(f"/{name}"):
            break
        return name_as(file, name)
    if last:
        name_like(file, last)


def name_by_tree(
    file: FilePatch, prose: Prose, last: FilePatch | None, preview: Preview, may_create: bool
) -> None:
    """Names the entry, or refuses it."""
    own_name, lines = _own_name(file, prose, preview)
    if own_name:
        name_as(file, own_name)
    elif last:
        name_like(file, last)
    default = preview.path(file)
    if may_create and own_name and not preview.after(default):
        return None
    if file.creates:
        return _name_new_file(file, lines, preview)
    mentions, missing = _mentions(file, lines, default, preview, bool(own_name))
    if last and last.format != file.format and not own_name:  # it may go back to an earlier file
        mentions = dict.fromkeys(preview.edits, False) | mentions
    if missing and not any(mentions.values()):
        if may_create or (preview.is_listed() and mentions.keys() <= {default}):
            return name_as(file, missing)  # for the plan to create, or to report
        mentions = {missing: False} | mentions
    if others := [path for path in mentions if path != default]:
        compared = filter(None, [default, *others[:MOST_COMPARED]])
        fitting = [path for path in compared if preview.fits(file, path)]
        is_stated = own_name or mentions.get(default or "")
        if not (is_stated and fitting in ([], [default])):
            _choose(file, fitting, others, [path for path in others if mentions[path]])


def _own_name(file: FilePatch, prose: Prose, preview: Preview) -> tuple[str, list[Line]]:
    """The nearest name that has a line to itself, and the lines since that could name another."""
    between: list[Line] = []
    for line in names.lines_above(prose):
        if line.name and not line.is_doubtful:
            is_plain = not any(mark in line.text for mark in "`*:") and line.text[:2] != "# "
            spellings = dict.fromkeys([line.text, line.name] if is_plain else [line.name])
            name = next((x for x in spellings if preview.exists(preview.path(file, x))), "")
            if name or line.is_a_name:
                return name or line.name, [x for x in between if x.introduces or x.is_doubtful]
        between.append(line)
    return "", between


def _name_new_file(file: FilePatch, lines: list[Line], preview: Preview) -> None:
    """With no line to itself, a new file's name is the only one in the last sentence with any."""
    for line in lines:
        found = [line.name] if line.is_a_name else names.files_in(line.text)
        if found and not line.is_quoted:
            new = [name for name in found if not preview.after(preview.path(file, name))]
            name_as(file, (new or found)[0])
            if len(new) > 1 or not line.introduces or (line.looks_like_file and not line.is_a_name):
                why = f"cannot tell whether this is the new file's name; {_NOT_PLAIN}, in backticks"
                file.refuse(why, "unclear-file")
            return


def _mentions(
    file: FilePatch, lines: list[Line], default: str | None, preview: Preview, has_own_name: bool
) -> tuple[Mentions, str]:
    """The files that the lines mention, and the nearest likely name that no file has.

    An edit's own name gives way only to a file that is introduced in full.
    """
    mentions: Mentions = {}
    missing, by_stem = "", []
    default_name = (default or "").rpartition("/")[2]
    suffix = "." + default_name.rpartition(".")[2]
    for line in lines:
        rest = line.text  # without the paths that it gives in full
        introduces = line.introduces or (line.is_doubtful and bool(line.name))
        is_last_word = not (has_own_name or line.distance or line.is_quoted)
        for word in ([line.name] if line.looks_like_file else []) + names.words_in(line.text):
            is_likely = names.is_file_like(word) or word.endswith(suffix) or word == line.name
            if not (is_likely or "/" in word or f"`{word}`" in line.text):
                continue
            path = default if f"/{default}".endswith(f"/{word}") else preview.path(file, word)
            if path and preview.exists(path):
                rest = rest.replace(word, " ")
                if introduces or not has_own_name:
                    mentions[path] = mentions.get(path) or introduces or is_last_word or not default
            elif is_likely and not has_own_name:
                paths = preview.ending_in(word)
                for path in paths:
                    mentions[path] = mentions.get(path) or (introduces and len(paths) == 1)
                is_sought = introduces or not preview.is_listed()
                is_a_file = line.looks_like_file or (is_sought and names.is_file_like(word))
                if is_a_file and not (paths or line.is_quoted):
                    missing = missing or word
        if default and not (has_own_name or line.is_quoted):
            by_stem += preview.with_stem_in(rest)
    stem = f"/{default_name.partition('.')[0]}."
    for index, path in enumerate(dict.fromkeys(x for x in by_stem if stem not in f"/{x}")):
        # Any word may be some file's stem, so a file of another kind counts only if the edit fits.
        if path.endswith(suffix) or (index < MOST_COMPARED and preview.fits(file, path)):
            mentions.setdefault(path, False)
    return mentions, missing


def _choose(file: FilePatch, fitting: list[str], others: list[str], introduced: list[str]) -> None:
    """The entry leaves its default file only for an introduced one that has no rival."""
    meant = [path for path in introduced if path in fitting or not fitting]
    if len(fitting) < 2 and len(meant) == 1:  # if it fits nowhere, the refusal then says why
        name_as(file, meant[0])
        file.folder = ""  # the path has it
        file.repairs += ("file-from-prose",)
        return
    if len(fitting) > 1:
        why = f"the edit fits {' and '.join(fitting[:3])}"
    else:
        why = f"the edit may be for {others[0]}, which the prose mentions"
    if not file.path:
        name_as(file, others[0])
    file.refuse(f"{why}; {_NOT_PLAIN}", "unclear-file")
