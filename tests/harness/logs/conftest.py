"""Imports logs with the command, and reads the corpus back."""

import json
from pathlib import Path

import pytest

from conformance import corpus
from tests.harness.logs.samples import OVEN, ids, jsonl


@pytest.fixture
def take(harness, tmp_path, make_repository, no_plots):
    """Imports records: (all that was printed, each case as basis, before and after)."""

    def texts(tree):
        return tree and {path: file.data.decode() for path, file in tree.items()}

    def call(*logs, files=None, base="HEAD"):
        folder, options = tmp_path / f"logs-{next(ids)}", []
        folder.mkdir()
        for number, log in enumerate(logs):
            data = log if isinstance(log, bytes) else jsonl(log)
            (folder / f"{number}.jsonl").write_bytes(data)
        if files:
            make_repository("repo", files)
            options = ["--repo", "repo", *["--base", base] * bool(base)]
        out = tmp_path / f"{folder.name}-corpus"
        status, said, _ = harness("import", folder, "--out", out, *options)
        assert status == (0 if "corpus:" in said else 2), said
        call.cases = corpus.load(out).cases if "corpus:" in said else []
        call.written = "".join(path.read_text() for path in out.glob("*.json*"))
        return said, [(case.basis, texts(case.before), texts(case.after)) for case in call.cases]

    return call


@pytest.fixture
def base(make_repository, tmp_path, monkeypatch):
    monkeypatch.setenv("PUREPATCH_FIELD_CACHE", str(tmp_path / "cache"))
    return make_repository("hub/cook/book", {"oven.cfg": OVEN})


@pytest.fixture
def take_oven(harness):
    """Imports a log: (all that was printed, each case as basis, and the file before and after)."""

    def oven(tree):
        return tree and tree["oven.cfg"].data.decode()

    def call(log, *options):
        if not isinstance(log, Path):
            Path("log.json").write_text(json.dumps(log, indent=1))
        name = log if isinstance(log, Path) else "log.json"
        status, said, _ = harness("import", name, "--out", "mine", *options)
        assert status == (0 if "corpus:" in said else 2), said
        call.cases = [] if status else corpus.load("mine").cases
        return said, [(case.basis, oven(case.before), oven(case.after)) for case in call.cases]

    return call
