"""Each format's own faults and dialects."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from random import Random

from ..case import Case, Format
from ..text import lines_of
from . import fairness, hunks, oracle, writing
from .draft import Catalogue, Draft, draft
from .editing import reworded, word
from .family import Sources, case, require
from .hunks import Hunk
from .ladder import shifted

FAMILIES = Catalogue("solvable")


def _miscounted(sign: int, rng: Random, sources: Sources, format: Format) -> Case:
    edit = draft(rng, sources, format, blank_edges=True)
    heads = []
    for hunk in edit.sent:
        errors = rng.choice(((1, 1), (2, 2), (1, 0), (0, 1), (3, 2)))
        old, new = len(hunk.old) + sign * errors[0], len(hunk.new) + sign * errors[1]
        require(old > 0 and new > 0)
        heads.append(f"@@ -{hunk.start + 1},{old} +{hunk.start + 1},{new} @@\n")
    text = hunks.unified(edit.path, edit.sent, heads)
    return edit.solved(rng.choice((text, f"```diff\n{text}```\n\nThat should do it.\n")))


FAMILIES.add("counts-high", ["unified"], partial(_miscounted, 1), "Headers count too many lines.")
FAMILIES.add("counts-low", ["unified"], partial(_miscounted, -1), "Headers count too few lines.")


@FAMILIES.drafted("wrong-lines", "unified", blank_edges=True)
def _wrong_lines(rng: Random, edit: Draft) -> Case:
    """The line numbers are guesses."""
    guesses = [
        rng.choice((0, max(0, hunk.start + rng.randint(-9, 9)), rng.randrange(2 * len(edit.lines))))
        for hunk in edit.sent
    ]
    edit.sent = [replace(h, start=at) for h, at in zip(edit.sent, sorted(guesses), strict=True)]
    require(edit.sent != edit.meant)
    return edit.solved()


@FAMILIES.drafted("no-numbers", "unified", context=(0, 3), blank_edges=True)
def _no_numbers(rng: Random, edit: Draft) -> Case:
    """Headers are `@@ ... @@` or a bare `@@`."""
    head = rng.choice(("@@ ... @@\n", "@@\n", "@@ @@\n"))
    return edit.solved(hunks.unified(edit.path, edit.sent, [head] * len(edit.sent)))


@FAMILIES.drafted("no-prefixes", "unified")
def _no_prefixes(rng: Random, edit: Draft) -> Case:
    """The file names lack `a/` and `b/`."""
    return edit.solved(edit.text().replace("--- a/", "--- ", 1).replace("+++ b/", "+++ ", 1))


@FAMILIES.drafted("prose-after", "unified")
def _prose_after(rng: Random, edit: Draft) -> Case:
    """An unfenced diff is followed by prose that starts like a line of a hunk."""
    prose = rng.choice(("- Renamed the value.\n- Nothing else changed.\n", "-- that is all\n"))
    gap = rng.choice(("\n", "\n", ""))
    # With no gap it could as well be a removal that the counts left out.
    return edit.solved(f"Try this:\n\n{edit.text()}{gap}{prose}", may_refuse=not gap)


@FAMILIES.drafted("many-faults", "unified")
def _many_faults(rng: Random, edit: Draft) -> Case:
    """Guessed numbers and counts, bare blank lines and shifted indentation, in a chat reply."""
    shifted(edit)
    heads = [
        f"@@ -{line},{rng.randint(2, 9)} +{line},{rng.randint(2, 9)} @@\n"
        for line in sorted(rng.randint(1, len(edit.lines)) for _ in edit.sent)
    ]
    text = hunks.unified(edit.path, edit.sent, heads).replace("\n \n", "\n\n")
    return edit.solved(f"This fixes it:\n\n```diff\n{text}```\n\n- No other file changes.\n")


@FAMILIES.family("mail-indented", "unified")
def _mail_indented(rng: Random, sources: Sources, format: Format) -> Case:
    """The whole diff is indented in the body of a mail."""
    edit, margin = draft(rng, sources, format), rng.choice(("  ", "    ", "\t"))
    body = "".join(margin + line for line in lines_of(edit.text()))
    return edit.solved(f"Subject: a small fix\n\nThis works for me:\n\n{body}\nThanks.\n")


@FAMILIES.drafted("svn-hg", "unified", context=(3, 3), blank_edges=True)
def _svn_hg(rng: Random, edit: Draft) -> Case:
    """The headers are in the style of svn or of hg."""
    path, stamp = edit.path, "\tTue Nov 14 22:13:20 2023 +0000\n"
    svn = f"Index: {path}\n{'=' * 67}\n--- {path}\t(revision 41)\n+++ {path}\t(working copy)\n"
    hg = f"diff -r 1f0e3dad9990 -r 8b6dd7db9af4 {path}\n--- a/{path}{stamp}+++ b/{path}{stamp}"
    export = f"# HG changeset patch\n# Date 1700000000 0\nTidy the names\n\n{hg}"
    return edit.solved(rng.choice((svn, svn, hg, export)) + edit.text().split("\n", 2)[2])


def _blocks(edit: Draft, markers: tuple[str, str, str]) -> str:
    return "\n".join(f"{edit.path}\n{writing.block(hunk, markers)}" for hunk in edit.sent)


@FAMILIES.drafted("aider-markers", "search-replace")
def _aider_markers(rng: Random, edit: Draft) -> Case:
    """Markers have five to nine symbols, and may have something after them."""
    opening, divider, closing = (symbol * rng.randint(5, 9) for symbol in "<=>")
    first, last = rng.choice((("", ""), (">", ""), (" ", " "), (" block", " block")))
    return edit.solved(
        _blocks(edit, (f"{opening} SEARCH{first}", divider, f"{closing} REPLACE{last}"))
    )


@FAMILIES.drafted("file-names", "search-replace", count=2)
def _file_names(rng: Random, edit: Draft) -> Case:
    """The name is above or inside the fence, decorated with Markdown, or carried over."""
    name = rng.choice(("{}", "**{}**", "`{}`", "### {}", "{}:", "**`{}`**")).format(edit.path)
    opening = rng.choice((f"{name}\n```text\n", f"```text\n{edit.path}\n"))
    first, second = map(writing.block, edit.sent)
    between = rng.choice(("\n", "```\n\nAnd further down:\n\n```text\n", f"```\n\n{opening}"))
    return edit.solved(f"Two small changes.\n\n{opening}{first}{between}{second}```\n")


@FAMILIES.drafted("cline", "search-replace", context=(0, 3))
def _cline(rng: Random, edit: Draft) -> Case:
    """Cline's markers, of dashes and plus signs."""
    size = rng.choice((3, 5, 7, 7, 7))
    return edit.solved(_blocks(edit, ("-" * size + " SEARCH", "=" * size, "+" * size + " REPLACE")))


@FAMILIES.drafted("roo", "search-replace", context=(0, 3))
def _roo(rng: Random, edit: Draft) -> Case:
    """Roo's `:start_line:`, right or a little off."""
    blocks = []
    for hunk in edit.sent:
        line = max(1, hunk.start + 1 + rng.choice((0, 0, -3, 5)))
        require(not fairness.points_at_a_look_alike(hunk, line - 1, edit.lines))
        blocks.append(writing.roo_block(hunk, line))
    return edit.solved(f"{edit.path}\n" + "\n".join(blocks))


@FAMILIES.drafted("elision", "search-replace", count=2)
def _elision(rng: Random, edit: Draft) -> Case:
    """A line of `...` on both sides stands for the lines between two changes."""
    require(all(line.strip() != "..." for line in edit.lines))
    first, second = edit.sent
    edit.sent = [replace(first, rows=(*first.rows, (" ", "...\n"), *second.rows))]
    return edit.solved()


@FAMILIES.drafted("markers-as-content", "search-replace", count=1, change="replace")
def _markers_as_content(rng: Random, edit: Draft) -> Case:
    """A block quotes a code fence, or resolves a merge conflict."""
    (hunk,) = edit.meant
    leading, trailing = hunk.margins
    if rng.random() < 0.5:
        changed = hunk.trimmed(leading, trailing).rows
        middle = [(" ", "```sh\n"), *changed, (" ", "```\n")]
    else:
        ours, theirs = hunk.signed("-"), hunk.signed("+")
        conflict = ["<<<<<<< HEAD\n", *ours, "=======\n", *theirs, f">>>>>>> {word(rng)}\n"]
        middle = [*(("-", line) for line in conflict), ("+", reworded(rng, theirs[0]))]
    quoted = replace(hunk, rows=(*hunk.rows[:leading], *middle, *hunk.rows[-trailing:]))
    edit.lines[hunk.start : hunk.end] = quoted.old
    edit.meant = edit.sent = [quoted]
    require(fairness.has_one_place(quoted, edit.lines))
    return edit.solved(f"{edit.path}\n```\n{writing.block(quoted)}```\n")


@FAMILIES.drafted("file-operations", "v4a")
def _file_operations(rng: Random, edit: Draft) -> Case:
    """One patch deletes a file, moves another while editing it, and may add a third."""
    moved, adds = f"{word(rng)}/moved.txt", rng.random() < 0.5
    sections = [
        "*** Delete File: notes/stale.txt\n",
        f"*** Update File: {edit.path}\n*** Move to: {moved}\n{writing.chunks(edit.sent)}",
    ]
    before = edit.before | {"notes/stale.txt": "No longer true.\n"}
    after = {moved: edit.after[edit.path]}
    if adds:  # V4A's owners disagree on whether a new file has a final newline
        sections.append(writing.creation(edit.format, "notes/added.txt", edit.sent[0].new))
        after["notes/added.txt"] = "".join(edit.sent[0].new)
    rng.shuffle(sections)
    text = writing.envelope("".join(sections))
    return case(edit.format, before, text, after, "policy" if adds else "intent")


@FAMILIES.drafted("heredoc", "v4a")
def _heredoc(rng: Random, edit: Draft) -> Case:
    """The patch is inside a shell heredoc."""
    opening = rng.choice(("apply_patch <<'EOF'", 'apply_patch <<"EOF"', "<<EOF", "<<'EOF'"))
    return edit.solved(f"{opening}\n{edit.text()}EOF\n")


@FAMILIES.drafted("single-file", "v4a")
def _single_file(rng: Random, edit: Draft) -> Case:
    """The section is headed `*** path`, with or without `*** Begin Patch`."""
    section = f"*** {edit.path}\n{writing.chunks(edit.sent)}"
    return edit.solved(rng.choice((section, writing.envelope(section))))


@FAMILIES.drafted("no-first-marker", "v4a")
def _no_first_marker(rng: Random, edit: Draft) -> Case:
    """The first hunk has no `@@` line."""
    return edit.solved(edit.text().replace("\n@@\n", "\n", 1))


def _anchored(edit: Draft, anchors: list[str], body: str) -> str:
    keep_indent = edit.rng.random() < 0.5
    heads = "".join(f"@@ {line if keep_indent else line.lstrip()}" for line in anchors)
    return writing.envelope(f"*** Update File: {edit.path}\n{heads}{body}")


def _landmark(edit: Draft, below: int) -> int:
    """A line a little above `below` that occurs only once."""
    at = below - edit.rng.randint(1, 6)
    require(at >= 0 and edit.lines[at].strip()[:1].isalpha() and "@@" not in edit.lines[at])
    require(fairness.places([edit.lines[at]], edit.lines) == 1)
    return at


def _leaves_a_block(edit: Draft, anchors: list[str]) -> bool:
    """An anchor opens a block that ends above the change, so could be naming another place."""
    (hunk,) = edit.meant
    change = hunk.start + hunk.margins[0]
    found = [max(at for at in range(change) if edit.lines[at] == line) for line in anchors]
    return any(
        oracle.opens_a_block(at, edit.lines) and oracle.block_end(at, edit.lines) <= change
        for at in found
    )


@FAMILIES.drafted("anchor", "v4a", count=1)
def _anchor(rng: Random, edit: Draft) -> Case:
    """Two places match, exactly or loosely, and only one comes after the anchor."""
    at = _landmark(edit, edit.meant[0].start)
    anchor = edit.lines[at]
    edit.twin(rng.randint(0, at))
    if rng.random() < 0.3:
        shifted(edit)
    text = _anchored(edit, [anchor], edit.sent[0].body())
    return edit.solved(text, may_refuse=_leaves_a_block(edit, [anchor]))


@FAMILIES.drafted("stacked-anchors", "v4a", count=1)
def _stacked_anchors(rng: Random, edit: Draft) -> Case:
    """Three places match, and neither of two anchors is enough alone."""
    (hunk,) = edit.meant
    inner = _landmark(edit, hunk.start)
    outer = _landmark(edit, inner)
    anchors = [edit.lines[outer], edit.lines[inner]]
    edit.insert(outer + 1, hunk.old)
    edit.insert(rng.randint(0, outer), [anchors[1], *hunk.old])
    require(fairness.places(hunk.old, edit.lines) == 3)
    return edit.solved(
        _anchored(edit, anchors, hunk.body()), may_refuse=_leaves_a_block(edit, anchors)
    )


@FAMILIES.drafted("lost-anchor", "v4a", count=1)
def _lost_anchor(rng: Random, edit: Draft) -> Case:
    """The anchor is not in the file, but the hunk has one place without it."""
    anchor = reworded(rng, edit.lines[_landmark(edit, edit.meant[0].start)])
    require(not fairness.places([anchor], edit.lines))
    return edit.solved(_anchored(edit, [anchor], edit.sent[0].body()), "policy", may_refuse=True)


@FAMILIES.drafted("cursor", "v4a", count=2)
def _cursor(rng: Random, edit: Draft) -> Case:
    """The second hunk matches twice, and once after the first hunk."""
    edit.twin(rng.randint(0, edit.meant[0].start))
    require(fairness.places(edit.meant[0].old, edit.lines) == 1)
    return edit.solved()


@FAMILIES.drafted("end-of-file", "v4a", context=(0, 2), edge="end")
def _end_of_file(rng: Random, edit: Draft) -> Case:
    """Two places match, and `*** End of File` picks the last."""
    edit.twin(rng.randint(0, edit.meant[0].start))
    return edit.solved(writing.envelope(writing.update(edit.path, edit.sent) + "*** End of File\n"))


@FAMILIES.drafted("only-additions", "v4a", count=1, change="insert")
def _only_additions(rng: Random, edit: Draft) -> Case:
    """A hunk of only `+` lines goes after its anchor or, with none, at the end."""
    at = _landmark(edit, edit.meant[0].end)
    rows = (("+", reworded(rng, edit.lines[at])),)
    require(not fairness.places([rows[0][1]], edit.lines))
    if rng.random() < 0.3:
        edit.meant = edit.sent = [Hunk(len(edit.lines), rows)]
        return edit.solved(basis="policy")
    edit.meant = [Hunk(at + 1, rows)]
    text = f"*** Update File: {edit.path}\n@@ {edit.lines[at]}{edit.meant[0].body()}"
    return edit.solved(writing.envelope(text), "policy")
