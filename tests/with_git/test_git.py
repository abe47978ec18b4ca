"""Trees that git diffs, purepatch patches; and what purepatch reports as a diff, git applies."""

import os
import random
import shutil
import subprocess

import pytest

import purepatch
from tests.engine.trees import Executable, Link, lay_out, plain, snapshot

NAMES = ["one", "two", "d", "d/one", "d/e/two", "a b.txt", "sm\u00f8r", 'q"\t', "b/one", "\udce9"]
DIFF_OPTIONS = [
    ["--no-renames"],
    ["-M"],
    ["-B", "--no-renames"],  # with them, git writes renames that it cannot apply itself
    ["-C", "-C"],
    ["-M", "-U1"],
    ["-M", "--no-prefix"],
]
ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments, input=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    done = subprocess.run(
        ["git", *identity, *arguments],
        cwd=folder,
        input=input,
        capture_output=True,
        env=os.environ | ISOLATED | {"GIT_CEILING_DIRECTORIES": str(folder.parent)},
    )
    assert done.returncode == 0, (done.stderr, input)
    return done.stdout


def content(rng):
    lines = [f"line {rng.randrange(10**9)} of a text\n" for _ in range(25)]
    text = "".join(lines).encode()
    return rng.choice(
        [
            *(text, text, text[:-1], text.replace(b"\n", b"\r\n"), text.replace(b"a", b"\xe0")),
            *(b"", b"\0" + rng.randbytes(600), Executable(text), Link(f"t{rng.randrange(3)}")),
        ]
    )


def edited(rng, value):
    if not isinstance(value, bytes):
        return getattr(value, "content", b"no longer a link\n")
    at = rng.randint(0, len(value))
    return rng.choice([value[:at] + b"new\n" + value[at + rng.randrange(30) :], Executable(value)])


def put(files, name, value):
    for other in [*files]:
        if other.startswith(name + "/") or name.startswith(other + "/"):
            del files[other]
    files[name] = value


def history(seed, length):
    rng, files, trees = random.Random(seed), {}, []
    for name in rng.sample(NAMES, 6):
        put(files, name, content(rng))
    while len(trees) < length:
        if not trees or files != trees[-1]:
            trees.append(plain(files))
        for step in rng.choices(["edit", "edit", "add", "delete", "move", "copy", "swap"], k=4):
            put(files, "kept", b"kept\n")
            one, other, name = rng.choice([*files]), rng.choice([*files]), rng.choice(NAMES)
            if step == "swap":
                files[one], files[other] = files[other], files[one]
            elif step == "edit":
                files[one] = edited(rng, files[one])
            elif step == "add":
                put(files, name, content(rng))
            else:
                value = files[one] if step == "copy" else files.pop(one)
                if step != "delete":
                    put(files, name, value)
    return trees


def committed(folder, trees):
    repository, work = folder / "repository", folder / "work"
    git(folder, "init", "-q", repository)
    for files in trees:
        git(repository, "--work-tree", lay_out(work, files), "add", "-A")
        git(repository, "commit", "-qm", "Change it\n\n- a list\n+ in the message")
        shutil.rmtree(work)
    return repository


def assert_both_ways(root, patch, before, after):
    lay_out(root, before)
    for reverse, expected in ((False, after), (True, before)):
        report = purepatch.apply_files(patch, root, reverse=reverse)
        assert report.ok, f"{report}\n{patch.decode(errors='replace')}"
        assert snapshot(root) == expected, patch.decode(errors="replace")


@pytest.mark.parametrize("seed", range(36))
def test_a_diff_by_git_applies_forwards_and_backwards(tmp_path, seed):
    before, after = trees = history(seed, 2)
    options = DIFF_OPTIONS[seed % len(DIFF_OPTIONS)]
    patch = git(committed(tmp_path, trees), "diff", "--binary", *options, "HEAD~", "HEAD")
    assert_both_ways(tmp_path / "root", patch, before, after)


def test_renames_onto_names_in_use(tmp_path):
    texts = [f"{word} {word}\n" * 100 for word in ("first", "other", "third")]
    trees = [plain(dict(zip(names, texts, strict=True))) for names in ("xyz", "yxw")]
    patch = git(committed(tmp_path, trees), "diff", "-B", "-M", "HEAD~", "HEAD")
    assert patch.count(b"\nrename to ") == 3
    assert_both_ways(tmp_path / "root", patch, *trees)


@pytest.mark.parametrize("seed", range(100, 110))
@pytest.mark.parametrize(
    "command", [["format-patch", "--stdout"], ["log", "-p", "--reverse"]], ids=["mails", "log"]
)
def test_a_series_by_git_applies_forwards_and_backwards(tmp_path, seed, command):
    trees = history(seed, 4)
    patch = git(committed(tmp_path, trees), *command, "--binary", "-M", "HEAD~3..")
    assert_both_ways(tmp_path / "root", patch, trees[0], trees[-1])


@pytest.mark.parametrize("seed", range(200, 220))
def test_git_applies_the_diff_of_a_report(tmp_path, seed):
    before, after = trees = history(seed, 2)
    patch = git(committed(tmp_path, trees), "diff", "--binary", "-M", "HEAD~", "HEAD")
    root = lay_out(tmp_path / "root", before)
    diff = purepatch.apply_files(patch, root, dry_run=True).diff
    git(root, "apply", input=diff.encode(errors="surrogateescape"))
    assert snapshot(root) == after


def test_binary_files_without_their_data_are_refused(tmp_path):
    trees = [{"f": b"\0old", "g": b"old\n"}, {"f": b"\0new", "g": b"new\n"}]
    patch = git(committed(tmp_path, trees), "diff", "HEAD~", "HEAD")
    assert "binary files differ" in str(purepatch.apply_files(patch, dict(trees[0])))


@pytest.mark.parametrize("style", ["short", "log"])
def test_a_submodule_is_refused(tmp_path, style):
    repository = committed(tmp_path, [{"f": "old\n"}, {"f": "new\n"}])
    git(repository, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    patch = git(repository, "diff", "--cached", f"--submodule={style}", "HEAD~")
    assert "failed vendor: submodule" in str(purepatch.apply_files(patch, {"f": "old\n"}))


@pytest.mark.parametrize("style", ["-c", "--cc"])
def test_the_diff_of_a_merge_is_refused(tmp_path, style):
    repository = committed(tmp_path, [{"f": "one\n"}, {"f": "two\n"}, {"f": "both\n"}])
    merge = git(repository, "commit-tree", "-pHEAD~", "-pHEAD~2", "-mMerge", "HEAD^{tree}")
    patch = git(repository, "show", style, merge.strip())
    assert "failed f: combined diff" in str(purepatch.apply_files(patch, {"f": "two\n"}))
