"""The `purepatch` command."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import purepatch
from purepatch._cli import main
from tests.engine.trees import as_bytes, block, create, delete, edit, lay_out, posix_only, snapshot

COMMAND = [sys.executable, "-m", "purepatch"]
ESCAPE = "\x1b[2J"


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path / "root", {"f": "old\n"}))
    monkeypatch.setenv("PYTHONPATH", str(Path(purepatch.__file__).parent.parent))
    return tmp_path / "root"


@pytest.fixture
def run(monkeypatch, capsysbinary):
    def run(*arguments, patch=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_bytes(patch))))
        try:
            status = main(list(arguments))
        except SystemExit as exit:
            status = exit.code
        out, err = (data.decode(errors="surrogateescape") for data in capsysbinary.readouterr())
        return SimpleNamespace(status=status, out=out, err=err)

    return run


def test_as_a_program_it_reads_standard_input(root):
    done = subprocess.run(COMMAND, input=edit("f").encode(), capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"patched f\napplied 1/1\n", b"")
    assert snapshot(root) == {"f": b"new\n"}


def test_a_refusal_is_status_1(run, root):
    done = run(patch=create("g") + edit("f", "absent\n"))
    assert (done.status, done.err) == (1, "")
    assert done.out.endswith("No file was changed.\napplied 0/2\n")
    assert snapshot(root) == {"f": b"old\n"}


@pytest.mark.parametrize(
    ("arguments", "patch", "reason"),
    [
        ([], "", "no edit found"),
        ([], "Looks good to me.\n", "no edit found"),
        ([], bytes(range(256)), "no edit found"),
        ([], edit("f", "old\n", "old\n"), "changes nothing"),
        ([], block("f")[:-16], "patch line"),
        (["absent.patch"], "", "cannot read absent.patch"),
        (["."], "", "cannot read ."),
        (["-d", "absent"], edit("f"), "absent is not a directory"),
        (["-p", "-1"], edit("f"), "strip must be 0 or more"),
        (["-F", "-1"], edit("f"), "must be 0 or more"),
        (["-p", "x"], edit("f"), "invalid int value"),
        (["--encoding", "klingon"], edit("f"), "not a text encoding"),
        (["--encoding", "undefined"], edit("f"), "not a text encoding"),
        (["--format", "search-replace"], edit("f"), "patch line"),
        (["--dry"], edit("f"), "unrecognized"),
        (["--exclude", "--dry-run"], edit("f"), "--exclude: expected one argument"),
        (["--exclude", "--refuse=fuzz"], edit("f"), "--exclude: expected one argument"),
        (["--mode", "quick"], edit("f"), "invalid choice"),
        (["--format", "ed"], edit("f"), "invalid choice"),
        ([f"--{ESCAPE}"], edit("f"), "\\x1b"),
        ([ESCAPE], "", "\\x1b"),
    ],
)
def test_unreadable_input_and_bad_usage_are_status_2(run, root, arguments, patch, reason):
    done = run(*arguments, patch=patch)
    assert (done.status, done.out) == (2, "")
    assert reason in done.err
    assert "\x1b" not in done.err
    assert snapshot(root) == {"f": b"old\n"}


@pytest.mark.parametrize(
    ("arguments", "patch", "status", "after"),
    [
        (["-R"], edit("f", "older\n", "old\n"), 0, {"f": b"older\n"}),
        (["--dry-run"], edit("f"), 0, {}),
        (["-p2"], edit("sub/f"), 0, {"f": b"new\n"}),
        (["--strip=0"], edit("f"), 1, {}),
        ([], edit("f", "old  \n"), 0, {"f": b"new\n"}),
        (["-F", "0"], edit("f", "old  \n"), 1, {}),
        (["--mode", "gnu"], edit("f", "old  \n"), 1, {}),
        (["--partial"], edit("f") + edit("absent"), 1, {"f": b"new\n"}),
        (["--overwrite"], create("f"), 0, {"f": b"new\n"}),
        (["--encoding", "latin-1"], edit("f", new="\u00e9\n"), 0, {"f": b"\xe9\n"}),
    ],
)
def test_options(run, root, arguments, patch, status, after):
    assert run(*arguments, patch=patch).status == status
    assert snapshot(root) == {"f": b"old\n", **after}


@pytest.mark.parametrize("flag", ["-d", "--directory", "--root"])
@pytest.mark.parametrize("naming", [[], ["-i"], ["--input"]])
def test_a_patch_file_is_named_from_the_working_directory(run, root, flag, naming):
    lay_out(root, {"fix.patch": edit("f"), "sub/f": "old\n"})
    assert run(flag, "sub", *naming, "fix.patch").status == 0
    assert ((root / "f").read_bytes(), (root / "sub/f").read_bytes()) == (b"old\n", b"new\n")


def test_several_patches_go_in_order_and_as_one(run, root):
    patches = {"1": edit("f"), "2": block("f", "new\n", "newer\n"), "3": edit("absent"), "4": "?"}
    lay_out(root, patches)
    assert run("1", "2", "3").status == 1
    assert "(in 4)" in run("1", "4").err
    assert (root / "f").read_bytes() == b"old\n"
    assert run("1", "-s", "-", patch=patches["2"]).status == 0
    assert (root / "f").read_bytes() == b"newer\n"
    assert run("-R", "1", "2").status == 0
    assert (root / "f").read_bytes() == b"old\n"


def test_quiet_speaks_only_of_failure(run):
    assert run("-s", patch=edit("f")).out == ""
    assert "failed absent" in run("--quiet", patch=edit("absent")).out


def test_json(run):
    expected = purepatch.apply_files(edit("f"), dry_run=True)
    done = run("--json", "--diff", patch=edit("f"))
    assert json.loads(done.out) == {**expected.to_dict(), "diff": expected.diff}
    done = run("--json", patch="?")
    assert (done.status, json.loads(done.out)["error"]["type"]) == (2, "ParseError")


def test_json_has_no_raw_control_characters(run):
    out = run("--json", "--diff", patch=edit("f", new=f"{ESCAPE}\x7f\x9b\udcff\n")).out
    assert out.replace("\n", "").isprintable()


@pytest.mark.parametrize("quiet", [[], ["-s"]])
def test_in_a_pipe_the_diff_is_a_patch_that_undoes_the_edit(run, root, quiet):
    diff = run("--diff", *quiet, patch=edit("f", new=f"{ESCAPE}\udcff\n")).out
    assert run("-R", "-F0", patch=diff).status == 0
    assert snapshot(root) == {"f": b"old\n"}


@posix_only
def test_on_a_terminal_the_diff_is_escaped():
    screen, terminal = os.openpty()
    patch = edit("f", new=f"{ESCAPE}\n").encode()
    subprocess.run([*COMMAND, "--diff"], input=patch, stdout=terminal, check=True)
    shown = b""
    while b"applied" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"+\\x1b[2J" in shown
    assert b"\x1b" not in shown


@posix_only
def test_it_does_not_wait_at_a_terminal():
    screen, terminal = os.openpty()
    done = subprocess.run(COMMAND, stdin=terminal, capture_output=True, timeout=60)
    os.close(screen)
    os.close(terminal)
    assert done.returncode == 2
    assert b"no patch given" in done.stderr


@posix_only
def test_the_status_stands_when_nobody_reads_the_report(root):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, input=edit("f").encode(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert snapshot(root) == {"f": b"new\n"}


def test_names_beyond_ascii_work_in_an_ascii_locale(root):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    lay_out(root, {"\u00e9/f": "old\n"})
    patch = (edit("\u00e9/f") + create("\u00e9/\u6625")).encode()
    done = subprocess.run(COMMAND, input=patch, capture_output=True, env=os.environ | ascii_only)
    assert (done.returncode, done.stderr) == (0, b""), done.stdout
    assert snapshot(root) == {"f": b"old\n", "\u00e9/f": b"new\n", "\u00e9/\u6625": b"new\n"}


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [(KeyboardInterrupt, 130, "interrupted"), (MemoryError, 2, "out of memory")],
)
def test_no_traceback_when_the_write_is_cut_short(run, root, monkeypatch, error, status, message):
    def fail(*_):
        raise error

    monkeypatch.setattr(os, "replace", fail)
    done = run(patch=create("g"))
    assert (done.status, done.err) == (status, f"purepatch: {message}\n")
    assert snapshot(root) == {"f": b"old\n"}


def test_version(run):
    assert run("--version").out.strip() == f"purepatch {purepatch.__version__}"


def test_it_needs_nothing_that_windows_lacks(root):
    code = """if True:
        import os, sys
        for name in "geteuid getuid chown fchown fchmod fork O_NOFOLLOW O_NONBLOCK".split():
            vars(os).pop(name, None)
        os.supports_dir_fd.clear()
        sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
        from purepatch._cli import main
        sys.exit(main(["--diff", "--json"]))
    """
    lay_out(root, {"d/f": "old\n"})
    patch = edit("f") + create("d") + delete("d/f") + create("e/f", mode="100755")
    subprocess.run([sys.executable, "-c", code], input=patch.encode(), check=True)
    assert set(snapshot(root)) == {"f", "d", "e/f"}


def test_a_flag_may_follow_the_patch_whatever_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("POSIXLY_CORRECT", "1")
    (tmp_path / "f").write_text("old\n")
    (tmp_path / "patch").write_text(edit("f"))
    assert main([str(tmp_path / "patch"), "-d", str(tmp_path)]) == 0
    assert (tmp_path / "f").read_text() == "new\n"


def test_a_clean_patch_loads_nothing_heavy():
    code = (
        "import argparse, sys; before = set(sys.modules); from purepatch._cli import main; "
        "main(['-s']); print(*set(sys.modules) - before)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", code],
        input=edit("f").encode(),
        capture_output=True,
        check=True,
    )
    loaded = set(done.stdout.decode().split())
    assert "purepatch._disk" in loaded
    assert not loaded & {"typing", "difflib", "json", "hashlib", "pathlib", "shutil", "tempfile"}


def test_include_and_exclude_say_which_rule_left_a_file_out(run, root):
    patch = edit("f") + edit("absent.md") + create("g")
    done = run("--exclude", "*.md", "--include", "[fa]*", patch=patch)
    assert done.status == 0
    assert "left out absent.md: it matches --exclude *.md\n" in done.out
    assert "left out g: it matches no --include\n" in done.out
    assert snapshot(root) == {"f": b"new\n"}


def test_partial_hunks_and_then_skip_applied(run, root):
    patch = block("f") + block("f", "second\n", "2\n")
    done = run("--partial-hunks", patch=patch)
    assert (done.status, snapshot(root)) == (1, {"f": b"new\n"})
    assert "Send again only hunk 2 of f." in done.out
    lay_out(root, {"f": "new\nsecond\n"})
    done = run("--skip-applied", patch=patch)
    assert (done.status, snapshot(root)) == (0, {"f": b"new\n2\n"})
    assert "left out hunk 1: already applied" in done.out
