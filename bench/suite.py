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
BATCH_RATE = 500  # rows a second, on one core
MOST_OVER_BASE = 1.15  # our time over that of the revision that --base names


@dataclass(frozen=True)
class Race:
    title: str
    call: str  # ours; see worker.prepare
    sample: Callable[[int], Sample]  # from a seed
    targets: dict[str, float | None]  # a peer's time over ours, at least; None only shows it
    seeds: range = SEEDS
    as_a_diff: Callable[[int], Sample] | None = None  # for the names that end in AS_A_DIFF
    most_seconds: float | None = None  # a target for our own time


@dataclass(frozen=True)
class Series:
    title: str
    sample: Callable[[int], Sample]  # from a size
    sizes: tuple[int, ...]
    unit: str = "lines"
    call: str = "apply"
    exact: bool = True  # the memory target is for exact hunks
    least_per_second: int | None = None  # a target for a command, whose memory is not weighed


@dataclass(frozen=True)
class Refusal:
    title: str
    sample: Callable[[int, int], Sample]  # from a seed and a number of lines
    call: str = "failed apply_files"


@dataclass(frozen=True)
class Load:
    title: str
    call: str
    sample: Callable[[], Sample]


_SIZES = {"small": (200, 5), "medium": (2_000, 30), "large": (20_000, 200)}
_FORMATS: dict[str, tuple[str, dict[str, float | None]]] = {
    "unified": (
        "Unified diff",
        {BASELINE: 1.5, "mpatch": 1, "unipatch": 1, "GNU patch": 1, "git apply": 1},
    ),
    "search-replace": ("SEARCH/REPLACE", {"mpatch": 1}),
    "v4a": ("V4A", {"openai-agents": 1, "codex-apply-patch": 1}),
}
_DIFF_BASELINE = BASELINE + AS_A_DIFF
_DISK_TARGET = 0.6  # the baseline takes no lock, and does not write all or nothing
_BARE_TARGET = {BARE: 1 / 1.3}
_ON_DISK: dict[str, tuple[str, dict[str, float | None]]] = {
    "unified": (
        "a unified diff",
        _BARE_TARGET | dict.fromkeys(("mpatch", "patch-ng", "GNU patch", "git apply", DURABLE)),
    ),
    "search-replace": ("SEARCH/REPLACE", {"mpatch": None}),
    "v4a": ("V4A", dict.fromkeys(("codex-apply-patch", "openai-agents", "codex"))),
    "str-replace": ("str_replace as JSON", {BASELINE: None}),
    "whole-file": ("the whole file", {}),
}


def _one_edit(title: str, call: str, format: str, peers: dict[str, float | None]) -> Race:
    """The commonest call. The baseline reads only diffs, so is given the same edit as one."""
    edit = partial(w.same_edits, lines=400, edits=1)
    baseline = BASELINE if format == "unified" else _DIFF_BASELINE
    targets = {baseline: _DISK_TARGET, **peers}
    sample, as_a_diff = partial(edit, format=format), partial(edit, format="unified")
    return Race(f"One edit on disk, {title}", call, sample, targets, as_a_diff=as_a_diff)


RACES = {
    f"disk_{format.replace('-', '_')}": _one_edit(title, "apply_files", format, peers)
    for format, (title, peers) in _ON_DISK.items()
}
RACES["disk_text_editor"] = _one_edit("`TextEditor`", "TextEditor", "str-replace", {BASELINE: None})
RACES["disk_clean"] = Race(
    "One edit on disk, the corpus's `clean` family",
    "apply_files",
    w.clean_case,
    {BASELINE: _DISK_TARGET, **_BARE_TARGET},
    range(40),
)
RACES |= {
    f"{format.replace('-', '_')}_{size}": Race(
        f"{title}, {lines:,} lines, {edits} edits",
        "apply",
        partial(w.exact, lines=lines, edits=edits, format=format),
        targets,
    )
    for format, (title, targets) in _FORMATS.items()
    for size, (lines, edits) in _SIZES.items()
}
RACES |= {
    "blocks_or_diff": Race(
        "SEARCH/REPLACE beside a diff, 20,000 lines, 200 edits",
        "apply",
        partial(w.same_edits, lines=20_000, edits=200, format="search-replace"),
        {OURS + AS_A_DIFF: 1 / 3},
        as_a_diff=partial(w.same_edits, lines=20_000, edits=200, format="unified"),
    ),
    "fenced": Race(
        "A diff in a chat reply's fence, 200 lines, 1 edit",
        "apply",
        partial(w.in_a_reply, lines=200, edits=1),
        {OURS + AS_A_DIFF: 1 / 3},
        as_a_diff=partial(w.exact, lines=200, edits=1),
    ),
    "fenced_first_call": Race(
        "The same reply, as the first call of a process",
        "first call",
        partial(w.in_a_reply, lines=200, edits=1),
        {OURS + AS_A_DIFF: None},
        range(1),
        as_a_diff=partial(w.exact, lines=200, edits=1),
        most_seconds=0.005,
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
        "purepatch",
        partial(w.exact, lines=200, edits=5),
        {BASELINE: 1},
        range(1),
    ),
}

_LINES = (200, 2_000, 20_000, 200_000)
_BATCH = partial(
    Series, unit="rows", call="purepatch --batch", exact=False, least_per_second=BATCH_RATE
)
_IN_A_DICT = partial(Series, call="apply_files in memory", exact=False)

SERIES = {
    "exact": Series("Exact hunks", lambda n: w.exact(0, n, n // 100), _LINES),
    "identical": Series("Identical lines", lambda n: w.identical_lines(0, n, n // 100), _LINES),
    "failing": Series(
        "Every hunk fails",
        lambda n: w.stale_hunks(0, n, n // 100),
        _LINES,
        call="failed apply_files",
        exact=False,
    ),
    "ladder_spaces": Series(
        "Every hunk lacks trailing spaces",
        lambda n: w.trailing_spaces(0, n, n // 100),
        _LINES,
        exact=False,
    ),
    "ladder_indent": Series(
        "Every hunk is dedented",
        lambda n: w.lost_indentation(0, n, n // 100),
        _LINES,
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
    "tags_in_prose": _IN_A_DICT(
        "Tags in the prose between blocks", w.tags_in_prose, (100, 1_000), "blocks"
    ),
    "minified": _IN_A_DICT(
        "`replace_all` in minified text", w.minified, (5_000, 50_000), "matches"
    ),
    "json_edits": _IN_A_DICT(
        "JSON edits in one call", partial(w.inside_lines, format="json-edit"), (250, 2_500), "edits"
    ),
    "inside_lines": _IN_A_DICT(
        "Blocks that match inside a line",
        partial(w.inside_lines, format="search-replace"),
        (125, 1_250),
        "blocks",
    ),
    "batch_rate": _BATCH(
        "`--batch`, files of 100 to 700 lines",
        partial(w.predictions, lines=(100, 700), most_edits=3),
        (1_000, 10_000),
    ),
    # The less a row costs, the more plainly a cost that grows with their number shows.
    "batch_length": _BATCH(
        "`--batch`, files of 40 lines",
        partial(w.predictions, lines=(40, 40), most_edits=1),
        (10_000, 100_000),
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
    "one_hunk": Refusal("One stale hunk", partial(w.stale_hunks, edits=1)),
    "last_hunk": Refusal(
        "The last of 200 hunks is stale",
        partial(w.stale_hunks, edits=200, good=199),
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
    ),
    "near_everywhere": Refusal(
        "200 stale hunks among identical lines",
        partial(w.among_identical_lines, edits=200, format="unified"),
    ),
    "ambiguous": Refusal("A block that matches at every line", w.ambiguous_block),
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
