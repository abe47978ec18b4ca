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
# How a line mentions a file, from the weakest to the strongest.
_BY_STEM, _IN_PART, _IN_FULL, _INTRODUCED = range(4)


def guessed(file: FilePatch, prose: Prose, last: FilePatch | None) -> None:
    """Names the entry with no tree to ask."""
    for line in names.lines_above(prose):
        name = line.name
        if line.is_doubtful or not line.is_a_name:
            found = names.files_in(line.text) if line.introduces and not line.distance else []
            name = found[0] if len(found) == 1 else ""
            if last and not line.text.rstrip("`*:\uff1a").endswith(name):
                continue
        if name and last and f"/{last.path}".endswith(f"/{name}"):
            break
        if name:
            return name_as(file, name)
    if last:
        name_like(file, last)


def named(
    file: FilePatch, prose: Prose, last: FilePatch | None, preview: Preview, may_create: bool
) -> None:
    """Names the entry, or refuses it."""
    own, lines = _own_name(file, prose, preview)
    if own:
        name_as(file, own)
        lines = [line for line in lines if line.introduces or line.is_doubtful]
    elif last:
        name_like(file, last)
    usual = preview.path(file)
    if may_create and own and not preview.after(usual):
        return None
    if file.creates:
        return _name_new(file, lines, preview)
    mentions, missing = _mentions(file, lines, usual, preview, by_stem=not own)
    if own:
        mentions = {path: how for path, how in mentions.items() if how == _INTRODUCED}
    elif last and last.format != file.format:  # it may go on with a file from before that edit
        mentions = dict.fromkeys(preview.edited(), _IN_PART) | mentions
    if missing and _INTRODUCED not in mentions.values():
        if may_create or (preview.is_listed() and mentions.keys() <= {usual}):
            return name_as(file, missing[0])  # for the plan to report, or to create
        mentions = {missing[0]: _IN_PART} | mentions
    _choose(file, usual, bool(own), mentions, preview)


def _own_name(file: FilePatch, prose: Prose, preview: Preview) -> tuple[str, list[Line]]:
    """The nearest name that has a line to itself, and the lines that lie between."""
    between: list[Line] = []
    for line in names.lines_above(prose):
        if (name := line.name) and not line.is_doubtful:
            is_plain = not any(mark in line.text for mark in "`*:") and line.text[:2] != "# "
            for each in dict.fromkeys([line.text, name] if is_plain else [name]):
                if preview.exists(preview.path_named(each, file)):
                    return each, between
            if line.is_a_name:
                return name, between
        between.append(line)
    return "", between


def _name_new(file: FilePatch, lines: list[Line], preview: Preview) -> None:
    """With no line to itself, a new file's name is the only one in the last sentence with any."""
    for line in lines:
        found = [line.name] if line.is_a_name else names.files_in(line.text)
        new = [each for each in found if not preview.after(preview.path_named(each, file))]
        if found and not line.is_quoted:
            name_as(file, (new or found)[0])
            if len(new) > 1 or not line.introduces or (line.looks_like_file and not line.is_a_name):
                why = f"cannot tell whether this is the new file's name; {_NOT_PLAIN}, in backticks"
                file.refuse(why, "unclear-file")
            return


def _mentions(
    file: FilePatch, lines: list[Line], usual: str | None, preview: Preview, by_stem: bool
) -> tuple[dict[str, int], list[str]]:
    """The files that the lines mention, with how; and the likely names that no file has."""
    mentions: dict[str, int] = {}
    missing: list[str] = []
    usual_name = (usual or "").rpartition("/")[2]
    suffix = "." + usual_name.rpartition(".")[2]

    def note(paths: list[str], how: int) -> None:
        if usual not in paths or how >= _IN_FULL:  # or the word is short for that file
            mentions.update({path: max(how, mentions.get(path, how)) for path in paths})

    for line in lines:
        name, looks_like_file = line.name, line.looks_like_file
        rest = line.text  # without the paths that it gives in full
        introduces = line.introduces or (line.is_doubtful and bool(name))
        is_nearest = introduces or (by_stem and not (line.distance or line.is_quoted))
        for word in [name] * looks_like_file + names.words_in(line.text):
            is_likely = names.is_file_like(word) or word.endswith(suffix) or word == name
            if not (is_likely or "/" in word or f"`{word}`" in line.text):
                continue
            path = usual if f"/{usual}".endswith(f"/{word}") else preview.path_named(word, file)
            if path and preview.exists(path):
                note([path], _INTRODUCED if is_nearest else _IN_FULL)
                rest = rest.replace(word, " ")
            elif is_likely and by_stem:
                paths = preview.ending_in(word)
                note(paths, _INTRODUCED if introduces and len(paths) == 1 else _IN_PART)
                is_sought = introduces or looks_like_file or not preview.is_listed()
                if not paths and is_sought and not line.is_quoted:
                    missing += [word] * (names.is_file_like(word) or looks_like_file)
        if by_stem and usual and not line.is_quoted:
            paths = preview.with_stem_in(rest)
            stem = usual_name.partition(".")[0]
            note([each for each in paths if f"/{stem}." not in f"/{each}"], _BY_STEM)
    return mentions, missing


def _choose(
    file: FilePatch, usual: str | None, is_own: bool, mentions: dict[str, int], preview: Preview
) -> None:
    """The entry has the `usual` file so far."""
    if not (others := [path for path in mentions if path != usual]):
        return
    compared = filter(None, [usual, *others[:MOST_COMPARED]])
    fitting = [path for path in compared if preview.fits(file, path)]
    # Any word may be the stem of some file, so one of another kind counts only if the edit fits it.
    kind = "." + (usual or "").rpartition(".")[2]
    others = [x for x in others if mentions[x] != _BY_STEM or x in fitting or x.endswith(kind)]
    is_stated = is_own or mentions.get(usual or "") == _INTRODUCED
    if not others or (is_stated and fitting in ([], [usual])):
        return
    enough = _INTRODUCED if usual else _IN_FULL
    meant = [path for path in fitting or others if path != usual and mentions[path] >= enough]
    if len(fitting) < 2 and len(meant) == 1:  # if it fits nowhere, the refusal then says why
        file.repairs += ("file-from-prose",)
        name_as(file, meant[0])
        file.folder = ""  # the path has it
        return
    if len(fitting) > 1:
        why = f"the edit fits {' and '.join(fitting[:3])}"
    else:
        why = f"the edit may be for {others[0]}, which the prose mentions"
    if not usual:
        name_as(file, others[0])
    file.refuse(f"{why}; {_NOT_PLAIN}", "unclear-file")
