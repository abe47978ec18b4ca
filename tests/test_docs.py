"""Runs the examples of the README and the docs, and checks their links."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import word_tables

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?ms)^(`{3,})(\w*)\n(.*?)^\1$")
RUNNABLE = ("python", "console")


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for _, language, code in blocks if language in RUNNABLE]


def commands(session):
    """Each `$ ` line, with its here-document or continuation, and the output shown for it."""
    shape = r"(?m)^\$ (.*<<'?(\w+)'?.*\n(?s:.*?)^\2\n|(?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)"
    return [(command, shown) for command, _, shown in re.findall(shape, session)]


def run_session(session):
    assert commands(session), session
    for command, shown in commands(session):
        done = subprocess.run(
            ["bash", "-c", command], capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        output = done.stdout + done.stderr
        assert done.returncode == 0, f"{command}\n{output}"
        for line in shown.splitlines():
            assert line.strip() == "..." or line in output, f"{command}\n{output}"


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {"__name__": "example"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            run_session(code)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert not broken


def test_the_tables_of_words_are_the_engines():
    page = word_tables.PAGE.read_text(encoding="utf-8")
    assert page == word_tables.with_tables(page), "run `python -m tests.word_tables`"
