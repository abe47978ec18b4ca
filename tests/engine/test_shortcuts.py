"""Each shortcut gives what the general path gives, on texts made of few and repeated lines."""

from random import Random

import pytest

from purepatch import PatchError, _replace, _splice, apply_edit, apply_files, find_block
from purepatch._locate import batch, everywhere, exact, in_turn, pending, together
from purepatch._locate import blocks as walk

COMMON = ["go()", "stop()", "x = 1", "}", "", "    go()", "    x = 1", "        deep()", "def f():"]


def lines(rng, count, fresh):
    def line():
        is_fresh = rng.random() < fresh
        return (
            f"{'    ' * rng.randrange(3)}v{rng.randrange(999)} = 0"
            if is_fresh
            else rng.choice(COMMON)
        )

    return [line() + "\n" for _ in range(count)]


def drawn(rng, flush=False):
    """A text, and hunks as (start, lead, removed, added, trail). Some repeat or are made."""
    fresh = rng.choice([0.6, 0.9] if flush else [0, 0.3, 0.9])
    text, hunks = lines(rng, rng.randint(4, 40), fresh), []
    if flush:
        text = ["    " * bool(line.strip()) + line for line in text]
    for start in sorted(rng.randrange(len(text)) for _ in range(rng.randint(1, 4))):
        first, second, third = (rng.randint(0, 2) for _ in range(3))
        old = text[start : start + first + second + third]
        parts = [old[:first], old[first : first + second], lines(rng, rng.randint(0, 2), fresh)]
        parts.append(old[first + second :])
        if flush and rng.random() < 0.8:
            parts = [[line.removeprefix("    ") for line in part] for part in parts]
        hunks += [(start, *parts)] * rng.choice([1] * 9 + [2])
    if rng.random() < 0.2:
        start, lead, removed, added, _ = hunks[0]
        text[start + len(lead) : start + len(lead) + len(removed)] = added
    if rng.random() < 0.4:
        text[:0] = lines(rng, rng.randint(1, 5), fresh)
    return "".join(text).replace("\n", rng.choice(["\n", "\n", "\r\n"])), hunks


def body(parts):
    return "".join(sign + line for sign, part in zip(" -+ ", parts, strict=True) for line in part)


def sides(lead, removed, added, trail):
    return "".join(lead + removed + trail), "".join(lead + added + trail)


def unified(rng, hunks):
    written = "--- a/f\n+++ b/f\n"
    for start, *parts in hunks:
        old, new = (side.count("\n") for side in sides(*parts))
        heading = rng.choice(["", " def f():"])
        written += f"@@ -{start + bool(old)},{old} +{start + 1},{new} @@{heading}\n{body(parts)}"
    return written


def v4a(rng, hunks):
    anchors = ["@@\n", "@@\n", "@@ def f():\n", "@@ go()\n"]
    chunks = "".join(rng.choice(anchors) + body(parts) for _, *parts in hunks)
    return f"*** Begin Patch\n*** Update File: f\n{chunks}*** End Patch\n"


def blocks(rng, hunks):
    form = rng.choice(
        [
            "f\n<<<<<<< SEARCH\n{}=======\n{}>>>>>>> REPLACE\n",
            "f\n------- SEARCH\n{}=======\n{}+++++++ REPLACE\n",
        ]
    )
    return "".join(form.format(*sides(*parts)) for _, *parts in hunks)


def patched(writer, flush=False):
    def run(rng):
        text, hunks = drawn(rng, flush)
        tree = {"f": text}
        report = apply_files(writer(rng, hunks), tree)
        found = [(hunk.line, hunk.offset, hunk.strategy) for hunk in report.files[0].hunks]
        return tree, report.ok and (found, report.warnings)

    return run


def edited(replace_all, flush=False):
    def run(rng):
        text, ((_, *parts), *_) = drawn(rng, flush)
        cut = str if flush else rng.choice([str, str.strip, str.rstrip, lambda side: side[2:]])
        if replace_all:  # its shortcut is for a part of one line
            cut = rng.choice([lambda side: side.partition("\n")[0], lambda side: side.strip()[:3]])
        return apply_edit(text, *map(cut, sides(*parts)), replace_all=replace_all)

    return run


def outcome(run, *args):
    try:
        return run(*args)
    except PatchError as error:
        return type(error)


def nothing(*_):
    return []


# A shortcut's module and name, what stands in for it, and the calls that reach it.
SHORTCUTS = {
    "as-stated": (exact, "as_stated", nothing, patched(unified)),
    "carried-offset": (together, "as_stated", nothing, patched(unified)),
    "in-order": (exact, "in_order", nothing, patched(v4a)),
    "in-order-again": (together, "in_order", nothing, patched(v4a)),
    "one-by-one": (_splice, "one_by_one", nothing, patched(blocks)),
    "margin": (walk, "behind_margin", nothing, patched(blocks, flush=True)),
    "at-once": (batch, "at_once", nothing, patched(blocks)),
    "pending": (pending.Pending, "leaves_alone", nothing, patched(blocks, flush=True)),
    "one-edit": (_splice, "one_by_one", nothing, edited(False)),
    "no-editor": (_replace, "is_unremarkable", nothing, edited(False)),
    "no-editor-for-margin": (_replace, "is_unremarkable", nothing, edited(False, flush=True)),
    "replace-all": (everywhere, "_is_plain", nothing, edited(True)),
}
SEEDS = [*range(500), 627, 1137, 2349, 2745, 4034, 4355, 4646, 4766]  # the last ones are rare kinds


@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_shortcut_agrees_with_the_general_path(monkeypatch, name):
    owner, attribute, stand_in, run = SHORTCUTS[name]
    if name in ("at-once", "pending"):
        monkeypatch.setattr(_splice, "FEW_BLOCKS", 0)
        monkeypatch.setattr(batch, "FEW_BLOCKS", 1)
    if name == "one-edit":
        monkeypatch.setattr(_replace, "is_unremarkable", nothing)
    if name == "pending":
        monkeypatch.setattr(batch, "at_once", nothing)
        monkeypatch.setattr(in_turn, "FEW_BLOCKS", 0)
    monkeypatch.setattr(everywhere, "_MOST_PLACES", 0)
    shortcut, taken = getattr(owner, attribute), []

    def watched(*args):
        found = shortcut(*args)
        taken.append(found != stand_in() and found not in (None, False))
        return found

    monkeypatch.setattr(owner, attribute, watched)
    quick = {seed: outcome(run, Random(seed)) for seed in SEEDS}
    monkeypatch.setattr(owner, attribute, stand_in)
    assert [seed for seed in SEEDS if outcome(run, Random(seed)) != quick[seed]] == []
    assert sum(taken) >= 10


@pytest.mark.parametrize("search", ["a\nb", "a\nb\n", "\ufeffa\nb\n"])
def test_find_block_counts_lines_alike_after_a_byte_order_mark(search):
    assert find_block("\ufeffa\nb\nc\n", search)[:2] == (0, 2)


def test_find_block_finds_what_apply_edit_replaces():
    agreed = 0
    for seed in SEEDS:
        rng = Random(seed)
        text, ((_, *parts), *_) = drawn(rng, flush=True)
        search = rng.choice([str, str.strip, str.rstrip, lambda side: side[2:]])(sides(*parts)[0])
        if not search.strip():
            continue
        mark = search[: len(search) - len(search.lstrip())].rpartition("\n")[2] + "MARK"
        found = outcome(find_block, text, search)
        result = outcome(apply_edit, text, search, mark + "\n" * (search[-1] == "\n"))
        if isinstance(found, type):
            assert result == found, seed
            continue
        start, end, _ = found
        rows = text.split("\n")
        assert result.startswith("\n".join([*rows[:start], ""]) if start else ""), seed
        assert result.endswith("\n".join(rows[end:])), seed
        assert start <= result[: result.index("MARK")].count("\n") < end, seed
        agreed += 1
    assert agreed > len(SEEDS) // 4
