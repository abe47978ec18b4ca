"""Every benchmark and its target. The keys are the names that `-k` selects."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import workloads as w
from .contenders import AS_A_DIFF, BARE, BASELINE, DURABLE, OURS
from .workloads import Sample

SEEDS = range(5)
MOST_PER_TENFOLD = 12
MOST_MEMORY = 6  # times the size of the file and the patch
REFUSAL_LINES = 20_000
REFUSAL_SECONDS = 0.1
REFUSAL_GAIN = 2  # the first release's time over ours, at least


@dataclass(frozen=True)
class Race:
    title: str
    call: str  # ours; see worker.prepare
    sample: Callable[[int], Sample]  # from a seed
    targets: dict[str, float | None]  # a peer's time over ours, at least; None only shows it
    seeds: range = SEEDS
    as_a_diff: Callable[[int], Sample] | None = None  # for the names that end in AS_A_DIFF
    least: float | None = None  # against the baseline: what a missed target should still reach


@dataclass(frozen=True)
class Series:
    title: str
    sample: Callable[[int], Sample]  # from a size
    sizes: tuple[int, ...]
    unit: str = "lines"
    call: str = "apply"
    exact: bool = True  # the memory target is for exact hunks


@dataclass(frozen=True)
class Refusal:
    title: str
    sample: Callable[[int, int], Sample]  # from a seed and a number of lines
    call: str = "failed apply_files"
    against_release: bool = True


@dataclass(frozen=True)
class Load:
    title: str
    call: str
    sample: Callable[[], Sample]


_SIZES = {"small": (200, 5), "medium": (2_000, 30), "large": (20_000, 200)}
_FORMATS: dict[str, tuple[str, dict[str, float | None]]] = {
    "unified": (
        "Unified diff",
        {BASELINE: 2, "mpatch": 1, "unipatch": 1, "GNU patch": 1, "git apply": 1},
    ),
    "search-replace": ("SEARCH/REPLACE", {"mpatch": 1}),
    "v4a": ("V4A", {"openai-agents": 1, "codex-apply-patch": 1}),
}
_DIFF_BASELINE = BASELINE + AS_A_DIFF
_STR_REPLACE_PEERS = (BASELINE, "openhands")
_ON_DISK = {
    "unified": ("a unified diff", ("mpatch", "patch-ng", "GNU patch", "git apply", BARE, DURABLE)),
    "search-replace": ("SEARCH/REPLACE", ("mpatch", "aider")),
    "v4a": ("V4A", ("codex-apply-patch", "openai-agents", "codex")),
    "str-replace": ("str_replace as JSON", _STR_REPLACE_PEERS),
    "whole-file": ("the whole file", ()),
}


def _one_edit(title: str, call: str, format: str, peers: tuple[str, ...]) -> Race:
    """The commonest call. The baseline reads only diffs, so is given the same edit as one."""
    edit = partial(w.same_edits, lines=400, edits=1)
    baseline = BASELINE if format == "unified" else _DIFF_BASELINE
    targets: dict[str, float | None] = {baseline: 1, **dict.fromkeys(peers)}
    sample, as_a_diff = partial(edit, format=format), partial(edit, format="unified")
    return Race(f"One edit on disk, {title}", call, sample, targets, as_a_diff=as_a_diff)


RACES = {
    f"disk_{format.replace('-', '_')}": _one_edit(title, "apply_files", format, peers)
    for format, (title, peers) in _ON_DISK.items()
}
RACES["disk_text_editor"] = _one_edit(
    "`TextEditor`", "TextEditor", "str-replace", _STR_REPLACE_PEERS
)
RACES |= {
    f"{format.replace('-', '_')}_{size}": Race(
        f"{title}, {lines:,} lines, {edits} edits",
        "apply",
        partial(w.exact, lines=lines, edits=edits, format=format),
        targets,
        least=1.5,
    )
    for format, (title, targets) in _FORMATS.items()
    for size, (lines, edits) in _SIZES.items()
}
RACES |= {
    "blocks_or_diff": Race(
        "200 blocks on 20,000 lines, in at most three times a diff's time",
        "apply",
        partial(w.same_edits, lines=20_000, edits=200, format="search-replace"),
        {OURS + AS_A_DIFF: 1 / 3},
        as_a_diff=partial(w.same_edits, lines=20_000, edits=200, format="unified"),
    ),
    "drifted": Race(
        "Unified diff, 20,000 lines, 200 edits, drifted by 500",
        "apply",
        partial(w.drifted, lines=20_000, edits=200, by=500),
        {BASELINE: 1.5},
    ),
    "edit_exact": Race(
        "`apply_edit`, 400 lines, exact", "apply_edit", partial(w.block, lines=400), {BASELINE: 1}
    ),
    "edit_dedented": Race(
        "`apply_edit`, 400 lines, dedented",
        "apply_edit",
        partial(w.block, lines=400, dedent=True),
        {BASELINE: 2},
    ),
    "edit_failed": Race(
        "Failed `apply_edit` and its closest match, 10,000 lines",
        "failed apply_edit",
        partial(w.stale_block, lines=10_000),
        {BASELINE: 5},
    ),
    "hundred_files": Race(
        "`apply_files`, 100 files on disk",
        "apply_files",
        partial(w.tree, files=100),
        {"git apply": 1, "GNU patch": None, BASELINE: None, BARE: None, DURABLE: None},
        range(1),
    ),
    "startup_import": Race(
        "`import purepatch`",
        "import",
        partial(w.exact, lines=200, edits=5),
        {BASELINE: 1},
        range(1),
    ),
    "startup_command": Race(
        "The command, 200 lines, 5 edits",
        "command",
        partial(w.exact, lines=200, edits=5),
        {BASELINE: 1},
        range(1),
    ),
}

_LINES = (200, 2_000, 20_000, 200_000, 2_000_000)

SERIES = {
    "exact": Series("Exact hunks", lambda n: w.exact(0, n, n // 100), _LINES),
    "identical": Series("Identical lines", lambda n: w.identical_lines(0, n, n // 100), _LINES),
    "failing": Series(
        "Every hunk fails",
        lambda n: w.stale_hunks(0, n, n // 100),
        _LINES[:-1],
        call="failed apply_files",
        exact=False,
    ),
    "ladder_spaces": Series(
        "Every hunk lacks trailing spaces",
        lambda n: w.trailing_spaces(0, n, n // 100),
        _LINES[:-1],
        exact=False,
    ),
    "ladder_indent": Series(
        "Every hunk is dedented",
        lambda n: w.lost_indentation(0, n, n // 100),
        _LINES[:-1],
        exact=False,
    ),
    "long_line": Series(
        "One long line", partial(w.long_line, 0), (10**4, 10**5, 10**6, 10**7), "bytes"
    ),
    "many_hunks": Series(
        "A hunk every 40 lines", lambda n: w.exact(0, 40 * n, n), (10, 100, 1_000, 10_000), "hunks"
    ),
    "many_blocks": Series(
        "SEARCH/REPLACE blocks for one file",
        lambda n: w.exact(0, 100 * n, n, "search-replace"),
        (10, 100, 1_000),
        "blocks",
    ),
} | {
    f"repetitive_{key}": Series(
        f"Blocks in a repetitive file, {title}", sample, (100, 1_000), "blocks", exact=False
    )
    for key, title, sample in (
        ("exact", "exact", w.repetitive),
        ("crlf", "CRLF", partial(w.repetitive, newline="\r\n")),
        ("dedented", "dedented", partial(w.repetitive, dedent=True)),
    )
}

REFUSALS = {
    "one_hunk": Refusal("One stale hunk", partial(w.stale_hunks, edits=1), against_release=False),
    "last_hunk": Refusal(
        "The last of 200 hunks is stale",
        partial(w.stale_hunks, edits=200, good=199),
        against_release=False,
    ),
    "all_hunks": Refusal("200 stale hunks", partial(w.stale_hunks, edits=200)),
    "all_blocks": Refusal(
        "200 stale SEARCH/REPLACE blocks",
        partial(w.stale_hunks, edits=200, format="search-replace"),
    ),
    "all_chunks": Refusal("200 stale V4A chunks", partial(w.stale_hunks, edits=200, format="v4a")),
    "wrong_file": Refusal("200 hunks for another file", partial(w.wrong_file, edits=200)),
    "applied": Refusal("200 hunks already applied", partial(w.already_applied, edits=200)),
    "long_block": Refusal(
        "`apply_edit` with a stale block of 500 lines",
        partial(w.long_stale_block, length=500),
        "failed apply_edit",
        against_release=False,
    ),
    "near_everywhere": Refusal(
        "200 stale hunks among identical lines",
        partial(w.among_identical_lines, edits=200, format="unified"),
    ),
    "ambiguous": Refusal(
        "A block that matches at every line", w.ambiguous_block, against_release=False
    ),
}

LOADS = {
    "ambiguous_edit": Load(
        "Refusing an `apply_edit` with 2,000,000 matches",
        "failed apply_edit",
        partial(w.many_matches, 2_000_000, replace_all=False),
    ),
    "replace_all": Load(
        "`replace_all` with 2,000,000 matches",
        "replace_all",
        partial(w.many_matches, 2_000_000, replace_all=True),
    ),
    "large_ascii": Load(
        "A diff to a file on disk, all ASCII", "apply_files", partial(w.large_file, 30, "# Done.")
    ),
    "large_emoji_in_edit": Load(
        "The same, with an emoji in the edit",
        "apply_files",
        partial(w.large_file, 30, "# Done \N{PARTY POPPER}"),
    ),
    "large_emoji_in_file": Load(
        "The same, with an emoji in the file",
        "apply_files",
        partial(w.large_file, 30, "# Done.", first="# \N{PARTY POPPER}"),
    ),
}
