"""Taking part of a patch: `select`, `partial="hunks"` and `skip_applied`."""

import difflib
import random

import pytest

import purepatch
from tests.engine.trees import (
    Executable,
    binary,
    block,
    chmod,
    create,
    delete,
    edit,
    envelope,
    payload,
    rename,
)

SPOTS = (5, 20, 35, 50)


def text(made=(), spoiled=()):
    """Sixty lines. Each change adds lines, so that it moves those after it."""
    lines = [f"value_{n} = {n}\n" for n in range(60)]
    for index in made:
        lines[SPOTS[index]] = "".join(f"new_{index}_{n} = 0\n" for n in range(index + 2))
    for index in spoiled:
        lines[SPOTS[index]] = "something else entirely\n"
    return "".join(lines)


def diff(old, new, context=3):
    return "".join(
        difflib.unified_diff(old.splitlines(True), new.splitlines(True), "a/f", "b/f", n=context)
    )


UNIFIED = diff(text(), text(range(4)))
HUNKS = purepatch.parse(UNIFIED)[0].hunks
BODIES = [body.partition("\n")[2] for body in UNIFIED.split("\n@@")[1:]]
PATCHES = {
    "unified": UNIFIED,
    "blocks": "".join(block("f", hunk.old, hunk.new) for hunk in HUNKS),
    "v4a": envelope("*** Update File: f\n", *(f"@@\n{body.rstrip()}\n" for body in BODIES)),
}
each_format = pytest.mark.parametrize("patch", PATCHES.values(), ids=PATCHES)


def only(*indexes):
    return lambda path, hunk: any(f"new_{index}_" in hunk.new for index in indexes)


@each_format
@pytest.mark.parametrize("wanted", [(0,), (3,), (1, 2), (0, 3)])
def test_select_makes_the_hunks_that_it_approves(tree, patch, wanted):
    files = tree({"f": text()})
    report = files.becomes(patch, {"f": text(wanted)}, select=only(*wanted))
    assert [hunk.left_out for hunk in report.files[0].hunks] == [
        None if index in wanted else "not selected" for index in range(4)
    ]
    files.becomes(report.diff, {"f": text()}, reverse=True, max_fuzz=0)


def test_the_report_says_what_was_left_out_and_why():
    files = {"f": text([3]), "g": "old\n", "h": "old\n"}
    report = purepatch.apply_files(
        UNIFIED + edit("g") + rename("h", "i"),
        files,
        select=lambda path, hunk: path == "f" and only(0, 3)(path, hunk),
        skip_applied=True,
    )
    assert str(report).split("\n") == [
        "patched f",
        "  left out hunks 2-3: not selected",
        "  left out hunk 4: already applied",
        "left out g: not selected",
        "left out i: not selected",
        "applied 1/3, 2 left out",
    ]
    facts = report.to_dict()
    assert (facts["ok"], facts["applied"], facts["failed"]) == (True, 1, 0)
    assert facts["results"][0]["hunks"][3]["left_out"] == "already applied"
    assert [file.get("left_out") for file in facts["results"]] == [None, *["not selected"] * 2]
    assert [file.changed for file in report.files] == [True, False, False]


def test_select_is_asked_once_about_each_change_in_order():
    patch = purepatch.parse(UNIFIED + rename("g", "h") + chmod("i") + create("j", "") + edit("k"))
    asked, files = [], dict.fromkeys("fgi", "old\n")
    report = purepatch.apply_files(patch, files, select=lambda *change: asked.append(change))
    assert asked == [
        *(("f", hunk) for hunk in patch[0].hunks),
        *((path, None) for path in "hij"),
        ("k", patch[4].hunks[0]),
    ]
    assert (report.ok, report.diff, files) == (True, "", dict.fromkeys("fgi", "old\n"))


@pytest.mark.parametrize(
    "change",
    [
        create("g"),
        delete("h"),
        rename("h", "g", "old\n", "new\n"),
        edit("absent"),
        edit("../outside"),
        edit("h", "not there\n"),
    ],
)
def test_a_file_whose_hunks_are_all_left_out_is_left_alone_and_cannot_fail(tree, change):
    tree({"f": "old\n", "h": "old\n"}).becomes(
        change + edit("f"), {"f": "new\n", "h": "old\n"}, select=lambda path, _: path == "f"
    )


@pytest.mark.parametrize("wanted", "ab")
def test_half_of_a_swap_loses_no_file(tree, wanted):
    tree({"a": "a\n", "b": "b\n"}).refuses(
        rename("a", "b") + rename("b", "a"), "exists", select=lambda path, _: path == wanted
    )


def test_an_error_in_select_reaches_the_caller_with_nothing_written():
    def select(path, hunk):
        if path == "g":
            raise purepatch.PatchError("cancelled")
        return True

    files = {"f": "old\n", "g": "old\n"}
    with pytest.raises(purepatch.PatchError, match="cancelled"):
        purepatch.apply_files(edit("f") + edit("g"), files, select=select)
    assert files == {"f": "old\n", "g": "old\n"}


@each_format
def test_the_default_is_all_or_nothing(tree, patch):
    tree({"f": text(spoiled=[1])}).refuses(patch, "hunk 2")
    tree({"f": text(spoiled=[1])}).refuses(patch, "hunk 2", partial=True)
    tree({"f": text(spoiled=[1])}).refuses(patch, "hunk 2", skip_applied=True, select=only(0, 1))
    tree({"f": text([1])}).refuses(patch, "already applied")


@each_format
@pytest.mark.parametrize("spoiled, resend", [([0], "hunk 1"), ([1, 2], "hunks 2-3")])
def test_partial_hunks_writes_those_that_fit(tree, patch, spoiled, resend):
    before = {"f": text(spoiled=spoiled)}
    files = tree(before)
    report = files.apply(patch, partial="hunks")
    assert files.files() == {"f": text(range(4), spoiled).encode()}
    (file,) = report.files
    assert (report.ok, file.ok, file.changed, file.action) == (False, False, True, "partial")
    assert [index for index, hunk in enumerate(file.hunks) if hunk.error] == spoiled
    assert file.error is file.hunks[spoiled[0]].error
    assert f"Send again only {resend} of f." in str(report)
    assert "No file was changed" not in str(report)
    files.becomes(report.diff, before, reverse=True, max_fuzz=0)


def test_partial_hunks_neither_moves_nor_deletes_a_file_that_nothing_fits(tree):
    files = tree({"f": text(spoiled=[0]), "g": "other\n", "h": "other\n", "i": "other\n"})
    patch = UNIFIED + rename("g", "moved", "old\n", "new\n") + delete("h") + edit("i")
    report = files.apply(patch, partial="hunks")
    assert [file.action for file in report.files] == ["partial", "failed", "failed", "failed"]
    assert "only hunk 1 of f; all of moved; all of h; all of i." in str(report)
    assert set(files.files()) == set("fghi")


def test_partial_hunks_leaves_no_empty_file_for_a_creation_that_is_refused(tree):
    files = tree({"f": "old\n"})
    lazy = envelope("*** Add File: new.py\n+<<<<<<< SEARCH\n+x = 1\n")
    report = files.apply(lazy, partial="hunks")
    assert [file.action for file in report.files] == ["failed"]
    assert set(files.files()) == {"f"}


def test_a_veto_stops_the_hunks_that_fit(tree):
    files = tree({"f": text(spoiled=[0]), "g": "old\n"})
    report = files.refuses(
        UNIFIED + edit("g"),
        "No file was changed",
        partial="hunks",
        check=lambda path, *_: "no" if path == "g" else None,
    )
    assert [file.action for file in report.files] == ["failed", "failed"]
    assert report.diff == ""


def test_a_misspelt_partial_is_refused():
    with pytest.raises(purepatch.PatchError, match="'hunks'"):
        purepatch.apply_files(UNIFIED, {}, partial="hunk")


@each_format
@pytest.mark.parametrize("made", [(0,), (1, 2), (3,), (0, 1, 2, 3)])
def test_skip_applied_makes_the_rest(tree, patch, made):
    files = tree({"f": text(made)})
    report = files.becomes(patch, {"f": text(range(4))}, skip_applied=True)
    assert [hunk.left_out for hunk in report.files[0].hunks] == [
        "already applied" if index in made else None for index in range(4)
    ]
    assert report.files[0].changed == bool(report.diff) == (len(made) < 4)


@pytest.mark.parametrize(
    "patch",
    [
        edit("f"),
        create("g"),
        create("g", ""),
        create("g", mode="100755"),
        delete("f"),
        rename("f", "g"),
        rename("f", "g", "old\n", "new\n"),
        rename("f", "g", verb="copy"),
        chmod("f"),
        binary("f", b"old\n", b"\0new", payload(b"\0new") + payload(b"old\n")),
        envelope("*** Add File: g\n+new\n", "*** Delete File: f\n"),
    ],
)
def test_with_skip_applied_a_patch_can_be_sent_twice(disk, patch):
    files = disk({"f": "old\n"})
    assert "already" not in str(files.apply(patch, skip_applied=True))
    report = files.becomes(patch, files.files(), skip_applied=True)
    assert {(file.action, file.left_out) for file in report.files} == {
        ("left-out", "already applied")
    }


def test_gnu_mode_takes_part_of_a_patch_too(tree):
    options = {"select": only(0, 1, 3), "skip_applied": True, "partial": "hunks"}
    files = tree({"f": text([0], spoiled=[1])})
    report = files.apply(UNIFIED, mode="gnu", **options)
    assert files.files() == {"f": text([0, 3], spoiled=[1]).encode()}
    reasons = [hunk.left_out for hunk in report.files[0].hunks]
    assert reasons == ["already applied", None, "not selected", None]


def test_whatever_is_left_out_the_diff_is_the_change_and_the_report_accounts_for_it():
    rng, names, contents = random.Random(15), "abc", ["old\n", "new\n", "other\n"]
    for _ in range(1500):
        changes = []
        for _ in range(rng.randint(1, 4)):
            one, other = rng.sample(names, 2)
            verb = rng.choice(["rename", "copy"])
            moves = [rename(one, other, verb=verb), rename(one, other, "old\n", "new\n", verb)]
            moves.append(moves[-1] + "@@ -9 +9 @@\n-absent\n+never\n")
            changes.append(rng.choice([edit(one), create(one), delete(one), chmod(one), *moves]))
        before = {name: rng.choice(contents) for name in names if rng.random() < 0.7}
        files = dict(before)
        report = purepatch.apply_files(
            "".join(changes),
            files,
            select=lambda *_: rng.random() < 0.75,
            skip_applied=rng.random() < 0.5,
            partial=rng.choice([False, True, "hunks"]),
        )
        story = (before, changes, str(report), report.to_dict())
        assert files == before or any(file.changed for file in report.files), story
        assert "other\n" in files.values() or "other\n" not in before.values(), story
        if report.diff:
            assert purepatch.apply_files(report.diff, before, max_fuzz=0).ok, story
        assert before == files, story


def test_skip_applied_passes_over_nothing_that_differs(disk):
    files = disk({"f": "other\n", "g": Executable(b"new\n")})
    files.refuses(create("f"), "exists", skip_applied=True)
    files.refuses(create("g"), "exists", skip_applied=True)
    files.refuses(delete("f"), "failed f", skip_applied=True)
    files.refuses(rename("absent", "absent too"), "no such file", skip_applied=True)


def test_a_file_added_without_a_mode_is_already_applied_whatever_its_run_bit(disk):
    files = disk({"g": Executable(b"new\n")})
    report = files.becomes(envelope("*** Add File: g\n+new\n"), files.files(), skip_applied=True)
    assert report.files[0].left_out == "already applied"


def test_a_file_that_is_already_renamed_still_gets_its_hunks(tree):
    patch = rename("f", "g", "old\n", "new\n")
    report = tree({"g": "old\n"}).becomes(patch, {"g": "new\n"}, skip_applied=True)
    assert "left out the rename: already applied" in str(report)


@pytest.mark.parametrize("context", [0, 1, 3])
def test_among_look_alike_lines_later_hunks_keep_their_places(context):
    """Any choice of a diff's hunks gives what those ranges of the new text give."""
    rng = random.Random(context)
    for _ in range(150):
        old = rng.choices(["a\n", "b\n", "\n"], k=60)
        new = list(old)
        for at in sorted(rng.sample(range(60), 5), reverse=True):
            new[at : at + rng.randrange(2)] = rng.choices(["a\n", "c\n"], k=rng.randrange(4))
        groups = list(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(context))
        patch = diff("".join(old), "".join(new), context)
        wanted = [rng.random() < 0.5 for _ in groups]
        expected = list(old)
        for group, is_wanted in reversed(list(zip(groups, wanted, strict=True))):
            if is_wanted:
                expected[group[0][1] : group[-1][2]] = new[group[0][3] : group[-1][4]]
        files, answers = {"f": "".join(old)}, iter(wanted)
        report = purepatch.apply_files(patch, files, select=lambda *_, a=answers: next(a))
        assert (report.ok, files["f"]) == (True, "".join(expected)), (patch, wanted)
