"""`Revision`, `--base` and `--batch`, on real repositories."""

import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from purepatch import PatchError, apply_files
from purepatch.git import Revision

FIRST = {"src/app.py": "a = 1\nb = 2\nc = 3\nd = 4\n", "run me.sh": "echo a\n", "dos.txt": "x\r\n"}
BLOCK = "src/app.py\n<<<<<<< SEARCH\nb = 2\n=======\nb = 5\n>>>>>>> REPLACE\n"
COMMAND = [sys.executable, "-m", "purepatch"]


def git(repo, *arguments, stdin=None):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
    command = ["git", *identity, "-C", repo, *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout.decode()


@pytest.fixture
def repo(tmp_path):
    """Its first commit has FIRST, and its second changes the last line of app.py."""
    root = tmp_path / "repos" / "owner__name"
    (root / "src").mkdir(parents=True)
    for name, text in FIRST.items():
        (root / name).write_bytes(text.encode())
    (root / "run me.sh").chmod(0o755)
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "commit", "-qm", "1")
    (root / "src/app.py").write_text(FIRST["src/app.py"].replace("d = 4", "e = 9"))
    git(root, "commit", "-qam", "2")
    return root


def batch(folder, rows, *options):
    lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
    (folder / "rows.jsonl").write_text("\ufeff" + "\r\n".join(lines), encoding="utf-8")
    command = [*COMMAND, "--batch", folder / "rows.jsonl", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def test_a_revision_is_a_mapping_of_the_files_of_a_commit(repo):
    files = Revision(repo, "HEAD~")
    assert files == {name: text.encode() for name, text in FIRST.items()}
    assert "src" not in files and "src/app.py/x" not in files and files.get("gone") is None
    assert pickle.loads(pickle.dumps(files)) == files
    assert list(Revision(repo / "src", "HEAD")) == ["app.py"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(files.get, [*FIRST] * 50)) == [files[name] for name in FIRST] * 50


@pytest.mark.parametrize(("folder", "rev"), [(".", "nope"), (".", "HEAD\nHEAD"), ("..", "HEAD")])
def test_a_missing_commit_or_repository_is_named(repo, folder, rev):
    with pytest.raises(PatchError) as refusal:
        Revision(repo / folder, rev)
    assert refusal.value.code == "no-such-commit"


def test_a_revision_is_a_root_for_a_dry_run_only(repo):
    assert "+b = 5\n" in apply_files(BLOCK, Revision(repo, "HEAD"), dry_run=True).diff
    try:
        message = str(apply_files(BLOCK, Revision(repo, "HEAD")))
    except PatchError as error:
        message = str(error)
    assert "dry" in message and not git(repo, "status", "--short")


def test_the_command_takes_a_revision_as_its_base(repo):
    patch = "--- a/src/app.py\n+++ b/src/app.py\n@@ -2,3 +2,3 @@\n-b = 2\n+b = 5\n c = 3\n d = 4\n"
    command = [*COMMAND, "-d", repo, "--refuse", "fuzz,context"]
    assert subprocess.run(command, input=patch, text=True).returncode == 1
    assert subprocess.run([*command, "--base", "HEAD~"], input=patch, text=True).returncode == 0
    assert (repo / "src/app.py").read_text() == "a = 1\nb = 5\nc = 3\ne = 9\n"


def test_the_command_can_refuse_to_break_syntax(repo):
    command, patch = [*COMMAND, "-d", repo, "--check-syntax"], BLOCK.replace("= 5", "= (")
    done = subprocess.run(command, input=patch, text=True, capture_output=True)
    assert done.returncode == 1 and "valid Python" in done.stdout


def test_each_row_gets_a_diff_that_git_takes_or_a_reason(repo, tmp_path):
    commit = git(repo, "rev-parse", "HEAD~").strip()
    (tmp_path / "tasks").write_text(
        json.dumps({"instance_id": "t", "repo": "owner/name", "base_commit": commit})
    )
    several = (
        "*** Begin Patch\n*** Update File: run me.sh\n*** Move to: bin/run\n@@\n-echo a\n+echo b\n"
        "*** Update File: dos.txt\n@@\n-x\n+y\n*** Add File: new\n+n\n*** End Patch\n"
    )
    rows = [
        {"instance_id": "t", "model_patch": BLOCK, "model_name_or_path": "m"},
        {"repo": "owner/name", "base_commit": commit, "full_output": several},
        {"instance_id": "t", "model_patch": BLOCK.replace("b = 2", "z = 0")},
        {"instance_id": "t", "model_patch": None},
        {"instance_id": "other", "model_patch": BLOCK},
        {"instance_id": "t", "base_commit": "0" * 40, "model_patch": BLOCK},
        {"instance_id": "t", "repo": "../repos/owner__name", "model_patch": BLOCK},
        '{"instance_id": "cut',
    ]
    done, summary = batch(tmp_path, rows, "--tasks", tmp_path / "tasks", "--repos", repo.parent)

    codes = [None, None, "no-match", "no-edit", "bad-row", *["no-such-commit"] * 2, "bad-row"]
    assert [row["purepatch"]["code"] for row in done] == codes
    assert all(row.items() >= sent.items() for row, sent in zip(done[2:7], rows[2:7], strict=True))
    assert (done[0]["model_name_or_path"], done[7]["unread"]) == ("m", rows[7])
    assert "2  no-such-commit" in summary and not git(repo, "status", "--short")
    git(repo, "checkout", "-q", commit)
    for row in done[:2]:
        git(repo, "apply", stdin=row["model_patch"].encode())
    assert (repo / "dos.txt").read_bytes() == b"y\r\n" and os.access(repo / "bin/run", os.X_OK)
    assert "b = 5" in (repo / "src/app.py").read_text()


def numbered(count):
    patches = (BLOCK.replace("= 5", f"= {number + 5}") for number in range(count))
    return [{"base_commit": "HEAD", "model_patch": patch} for patch in patches]


def test_several_processes_keep_the_order(repo, tmp_path):
    done, _ = batch(tmp_path, numbered(400), "-d", repo, "--jobs", "3")
    assert all(f"+b = {at + 5}\n" in row["model_patch"] for at, row in enumerate(done))
    assert len(done) == 400


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_leaves_whole_rows_and_a_summary(repo, tmp_path, jobs):
    (tmp_path / "rows").write_text("".join(json.dumps(row) + "\n" for row in numbered(20_000)))
    command = [*COMMAND, "--batch", tmp_path / "rows", "-d", repo, "--jobs", jobs]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    process = subprocess.Popen(
        command,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    )
    first = process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)
    rest, summary = process.communicate(timeout=60)
    rows = [json.loads(line) for line in (first + rest).splitlines()]
    assert process.returncode == 130 and all(row["purepatch"]["ok"] for row in rows)
    assert f"{len(rows):,}  rows" in summary.decode() and b"Traceback" not in summary


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, **options)


def test_a_package_in_a_clone_is_not_taken_for_the_clone(repo, tmp_path):
    repo.rename(repo.parent / "src")
    rows = [{"repo": "src/src", "base_commit": "HEAD", "model_patch": BLOCK}]
    done, _ = batch(tmp_path, rows, "--repos", repo.parent)
    assert done[0]["model_patch"].startswith("diff --git a/src/app.py ")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_is_known_by_its_content(repo, indent):
    text = json.dumps(numbered(3), indent=indent)
    assert run("--batch", "-", "-d", repo, input=text).stdout.count('"ok": true') == 3
    cut = run("--batch", "-", "-d", repo, input=text[:-9])
    assert (cut.returncode, cut.stdout) == (2, "") and "is not JSON" in cut.stderr


def test_rows_that_a_crash_damaged_keep_their_names_and_stop_nothing(repo, tmp_path):
    cut = '{"instance_id": "t", "model_name_or_path": "m", "model_patch": "--- a'
    done, _ = batch(tmp_path, [cut, "\0" * 9, *numbered(1)], "-d", repo)
    assert [row["purepatch"]["code"] for row in done] == ["bad-row", "bad-row", None]
    wanted = {"instance_id": "t", "model_name_or_path": "m", "model_patch": None, "unread": cut}
    assert done[0].items() >= wanted.items()


def test_a_folder_that_a_partial_clone_lacks_is_a_refusal(repo):
    tree = git(repo, "rev-parse", "HEAD:src").strip()
    (repo / ".git/objects" / tree[:2] / tree[2:]).unlink()
    for patch, code in (BLOCK, "io-error"), (BLOCK.replace("src/", ""), "no-such-file"):
        assert apply_files(patch, Revision(repo), dry_run=True).files[0].error.code == code


def test_no_process_outlives_a_kill(repo, tmp_path):
    (tmp_path / "rows").write_text("".join(json.dumps(row) + "\n" for row in numbered(5000)))
    command = [*COMMAND, "--batch", tmp_path / "rows", "-d", repo, "--jobs", "2"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    assert process.stdout.readline()
    process.kill()
    process.communicate(timeout=60)  # it ends once nobody has the pipe
    assert process.returncode == -signal.SIGKILL
