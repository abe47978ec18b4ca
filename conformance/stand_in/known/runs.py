"""Differences after which the two runs go their own ways, so that less can be compared."""

from __future__ import annotations

import re
import signal
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from posixpath import basename

from ..merges import is_merge
from ..trial import run
from . import files, messages, releases
from .pair import Pair

_DELETION_TO_ONE_LINE = (
    rb"(?m)^[ \tX]*-.*\n(?:[\\#].*\n|\r?\n)*[ \tX]*--[^0-9\n]*(\d+)(,\1)?(?![\d,])"
)
_RANGES = rb"(?<=@@ )-[-+, \d]*|\d[, \d]*[acd][, \d]*\d|\d *, *(?=\d)"  # unified, normal, context
_LINE_0 = rb"@@ (-\S+ \+|-)0,[1-9]"
_NEXT_ENTRY = "The next patch"
_STOPS = (
    rb"Can't (reopen file|get file attributes of)"
    rb"|Too many levels of symbolic links|File exists|refusing to create backup"
    rb"|Assertion|write error"
)


def _gives_up(pair: Pair) -> bool:
    """GNU patch stops at a file that it cannot back up, or fails an assertion. We go on."""
    stops = pair.gnu.has_crashed or re.search(_STOPS, pair.gnu.stderr)
    gnu, ours = (messages.without_removals(each.stdout) for each in (pair.gnu, pair.ours))
    return bool(stops) and ours.startswith(gnu)


def _onto_directory(pair: Pair) -> bool:
    """Both stop at a file that is to replace a directory. GNU patch leaves its temporary files."""
    gnu, ours = pair.gnu, pair.ours
    is_stopped = all(each.status == 2 and b"Is a directory" in each.stderr for each in (gnu, ours))
    return is_stopped and b"Can't rename" in gnu.stderr and gnu.stdout == ours.stdout


def _endless(pair: Pair) -> bool:
    """GNU patch finds a hunk that it then cannot read, over and over. We stop."""
    is_stopped = pair.gnu.status in (-signal.SIGALRM, -signal.SIGXFSZ)
    return is_stopped and pair.ours.status == 2 and pair.gnu.stdout.startswith(pair.ours.stdout)


def _ed_script(pair: Pair) -> bool:
    """We stop where GNU patch turns to `ed`."""
    return (
        b"ed scripts are not supported" in pair.ours.stderr
        and pair.gnu.stdout.startswith(pair.ours.stdout)
        and "like an ed script" in pair.story
    )


def _out_of_bounds(pair: Pair) -> bool:
    """We refuse a name under `.git`, outside or below a file, where GNU patch takes it."""
    tree, ours = pair.trial.tree, pair.ours
    plain = {*tree, *(name for name, (mode, _, _) in ours.tree.items() if mode[0] == "-")}
    barred = "|".join([r"(\w+/)*(?i:\.git|\.\.)", *map(re.escape, plain)])
    made = {name for name in ours.tree if name.strip("./")} - {*tree}
    strays = {name for name in made if re.match(f"({barred})/", name)}
    is_refused = re.search(f"Invalid file name ['\"]?({barred})/".encode(), ours.said)
    return bool(is_refused) and ours.status in (1, max(pair.gnu.status, 1)) and not strays


def _half_printed(pair: Pair) -> bool:
    """With `-o -`, GNU patch has printed some of the file whose patch turns out malformed."""
    gnu, ours = pair.gnu, pair.ours
    return (
        "--output=-" in pair.trial.argv
        and gnu.status == 2
        and gnu.stdout.startswith(ours.stdout)
        and messages.explain(replace(pair, gnu=replace(gnu, stdout=ours.stdout))) is not None
    )


def _emptied_input(pair: Pair) -> bool:
    """GNU patch first empties the file that `-o` names, though it is the one to be patched."""
    trial, gnu, ours = pair.trial, pair.gnu, pair.ours
    named = re.findall(r"(?:^| )(?:-o ?|--o\w*[ =])(\S+)", " ".join(trial.argv))
    return any(
        pair.changed <= {name, f"{name}.rej", f"{name}.orig"}
        and re.match(rb"\Z|<{7}\n[=|]", gnu.tree[name][2])  # or a conflict with nothing
        and ours.tree[name][2]
        for name in named
        if name in trial.tree and name in gnu.tree and name in ours.tree
    )


def _created_over(pair: Pair) -> bool:
    """Two git entries write one file, which is new or has moved. GNU patch loses either's work."""
    written = Counter(name for name, _, _ in pair.entries)
    moved = {name for entry in pair.entries if entry[1] not in ("", "read") for name in entry[::2]}
    headings = re.findall("diff --git( .*)", pair.trial.patch.decode(errors="replace"))

    def is_written_twice(name: str) -> bool:
        # An entry that is refused does not say what it would have written.
        is_named_twice = sum(f"/{basename(name)}" in each for each in headings) > 1
        return written[name] > 1 or (is_named_twice and "refusing to patch" in pair.story)

    return bool(headings) and any(
        is_written_twice(name) for name in written if name in moved or name not in pair.trial.tree
    )


def _misordered_merge(pair: Pair) -> bool:
    """GNU patch merges a hunk among lines that it has passed, or part of one. We reject it."""
    return is_merge(pair.trial) and (_has_overlap(pair) or b"misordered" in pair.ours.stdout)


def _after_applied(pair: Pair) -> bool:
    """In the diff3 style, GNU patch loses its place after a change that is already applied."""
    goes_on = re.search(rb"already applied at [-0-9]+(,|\.\nHunk)", pair.gnu.stdout)
    return "--merge=diff3" in pair.trial.argv and bool(goes_on)


def _before_the_top(pair: Pair) -> bool:
    """With `-l`, GNU patch matches a hunk's blank lines to lines outside the file."""
    patch = pair.trial.patch
    is_behind = _has_overlap(pair) or b"misordered" in pair.gnu.said or re.search(_LINE_0, patch)
    return _is_loose(pair) and bool(is_behind) and _has_blank_line(patch)


def _bare_deletion(pair: Pair) -> bool:
    """GNU patch cannot read a deletion as `diff -C0` writes it, and words its complaint its way."""
    gnu, ours = pair.gnu, pair.ours
    is_worded = replace(gnu, stderr=ours.stderr) == ours
    is_stopped = b"line numbers mangled" in gnu.stderr or (gnu.status == 2 and is_worded)
    return is_stopped and bool(re.search(_DELETION_TO_ONE_LINE, pair.trial.patch))


def _no_range(pair: Pair) -> bool:
    """In a context hunk with no first range, GNU patch reads on with the last hunk's count."""
    gnu, ours = pair.gnu, pair.ours
    is_bare = re.search(rb"\*{8}.*\n(?![ \tX]*\*\*\* )", pair.trial.patch)
    has_read_on = gnu.status != 2 or gnu.stdout != ours.stdout
    return (
        bool(is_bare)
        and ours.status == 2
        and gnu.stdout.startswith(ours.stdout)
        and (has_read_on or files.explain(pair) is not None)
    )


def _loose_blank(pair: Pair) -> bool:
    """With `-l`, GNU patch garbles a trimmed blank line of context. Untrimmed, it does as we do."""
    trial = pair.trial
    if not (_is_loose(pair) and (stars := re.search(rb"(?m)^([ \tX]*)\*{8}", trial.patch))):
        return False
    untrimmed = re.sub(rb"(?m)^%b (?=\r?$)" % stars[1], rb"\g<0> ", trial.patch)
    if untrimmed == trial.patch:
        return False
    return _agrees_if_given(pair, untrimmed)


def _spaced_range(pair: Pair) -> bool:
    """2.7.6 stops at extra blanks in a hunk's ranges. Without them, it does as we and 2.8 do."""
    patch = _without_blanks_in_ranges(pair.trial.patch)
    if pair.is_2_8 or patch == pair.trial.patch:
        return False
    stdout, stderr = map(_without_blanks_in_ranges, (pair.ours.stdout, pair.ours.stderr))
    ours = replace(pair.ours, stdout=stdout, stderr=stderr)  # a message may quote such a line
    return _agrees_if_given(replace(pair, ours=ours), patch)


def _without_blanks_in_ranges(text: bytes) -> bytes:
    def closed_up(ranges: re.Match[bytes]) -> bytes:
        return re.sub(rb"(?<=[-+,acd]) +| +(?=[ ,acd])", b"", ranges[0])

    return re.sub(_RANGES, closed_up, text)


def _agrees_if_given(pair: Pair, patch: bytes) -> bool:
    """Whether GNU patch does with this patch what we did with the trial's."""
    trial = replace(pair.trial, patch=patch)
    pair = releases.levelled(replace(pair, trial=trial, gnu=run(pair.reference, trial)))
    return messages.explain(pair) is not None or explain(pair) is not None


def _stale_read(pair: Pair) -> bool:
    """An entry removes ORIGFILE, and for the next GNU patch reads the lines that it had."""
    trial = pair.trial
    tops = (trial.patch[: end.end()] for end in re.finditer(b"\n", trial.patch))
    stories = (replace(pair, trial=replace(trial, patch=top)).story for top in tops)
    removals = [f"Removing file {word}\n" for word in trial.argv if word in trial.tree]
    return bool(removals) and any(
        story.count(_NEXT_ENTRY) < pair.story.count(_NEXT_ENTRY)
        and any(removal in story for removal in removals)
        for story in stories
    )


def _has_overlap(pair: Pair) -> bool:
    """Whether a unified hunk starts before the one above it ends."""
    ranges = re.findall(rb"@@ -(\d+),(\d+)", pair.trial.patch)
    return any(int(below[0]) < sum(map(int, above)) for above, below in pairwise(ranges))


def _has_blank_line(patch: bytes) -> bool:
    """A hunk that is cut short is made up with them."""
    count, last = [(b"0", b""), *re.findall(rb"@@ -\d+,(\d+).*\n((?:[^@\n]*\n)*)", patch)][-1]
    is_short = int(count) > len(re.findall(rb"(?m)^(?![ \tX]*[+\\]).*\n", last))
    return is_short or bool(re.search(rb"(?m)^[ \tX]*[-+!<>]? ?\r?\n", patch))


def _is_loose(pair: Pair) -> bool:
    return not {"-l", "--ignore-whitespace"}.isdisjoint(pair.trial.argv)


RULES: dict[str, Callable[[Pair], bool]] = {
    "onto-directory": _onto_directory,
    "endless": _endless,
    "gives-up": _gives_up,
    "ed-script": _ed_script,
    "out-of-bounds": _out_of_bounds,
    "half-output": _half_printed,
    "emptied-input": _emptied_input,
    "created-over": _created_over,
    "misordered-merge": _misordered_merge,
    "after-applied": _after_applied,
    "before-the-top": _before_the_top,
    "bare-deletion": _bare_deletion,
    "loose-blank": _loose_blank,
    "spaced-range": _spaced_range,
    "no-range": _no_range,
    "stale-read": _stale_read,
}


def explain(pair: Pair) -> str | None:
    return next((name for name, fits in RULES.items() if fits(pair)), None)
