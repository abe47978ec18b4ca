import json
import shlex
import subprocess
import sys

import pytest

from conformance import corpus
from conformance.__main__ import main
from conformance.case import Case, File
from conformance.report import Report

DIFF = b"--- a/f.txt\n+++ b/f.txt\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"


@pytest.fixture
def make_case():
    def make(id="one", before=b"a\nb\nc\n", after=b"a\nB\nc\n", **fields):
        def tree(given):
            return {"f.txt": File(given)} if isinstance(given, bytes) else given

        defaults = {"family": "mine", "format": "unified", "basis": "intent", "patch": DIFF}
        return Case(id=id, before=tree(before), after=tree(after), **defaults | fields)

    return make


@pytest.fixture
def script(tmp_path):
    """Saves Python source, and returns a shell command that runs it."""

    def save(source, name="script"):
        path = tmp_path / f"{name}.py"
        path.write_text(source)
        return shlex.join([sys.executable, "-I", "-S", str(path)])

    return save


@pytest.fixture
def harness(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty directory: (status, everything printed, rows of results)."""
    monkeypatch.chdir(tmp_path)

    def call(*argv, cases=None, out="out"):
        argv = [*map(str, argv)]
        if cases:
            directory = f"corpus-{len(list(tmp_path.glob('corpus-*')))}"
            corpus.write(cases, tmp_path / directory)
            argv += ["--corpus", directory]
        if argv[0] in ("run", "gate"):
            argv += ["--out", out]
        try:
            status = main(argv)
        except SystemExit as stop:
            status = stop.code
        results = tmp_path / out / "results.jsonl"
        lines = results.read_text().splitlines() if results.exists() else []
        return status, "".join(capsys.readouterr()), [json.loads(line) for line in lines]

    return call


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing takes most of a small run's time, and has tests of its own."""
    monkeypatch.setattr(Report, "write", lambda self, directory: directory)


@pytest.fixture
def make_repository(tmp_path):
    """Commits texts by path to a git repository, which it makes if need be: the commit's id."""

    def commit(name, files):
        for path, text in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_bytes(text.encode())
        line = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
        line += " --allow-empty && git rev-parse HEAD"
        return subprocess.check_output(line, shell=True, cwd=tmp_path / name, text=True).strip()

    return commit
