"""Each rule of placing earns its keep: a case of the corpus, whose kind is its name, needs it."""

import json
import re
from pathlib import Path

import pytest

from purepatch import PatchError, apply_files
from purepatch._locate import exact, respell, rules

ROOT = Path(__file__).parents[2]
LINES = (ROOT / "conformance/scenarios/texts/placement.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


def is_right(case):
    tree = dict(case["before"])
    try:
        is_made = apply_files(case["patch"], tree).ok
    except PatchError:
        is_made = False
    return tree == case["after"] if is_made else case["after"] is None or "may_refuse" in case


@pytest.fixture(autouse=True)
def _fresh_table():
    yield
    rules.those_that.cache_clear()


@pytest.mark.parametrize("name", [*(rule.name for rule in rules.RULES), *respell.RESPELLINGS])
def test_a_case_fails_without_it(name, monkeypatch):
    cases = [case for case in CASES if case["kind"] == name]
    if name == "exact-as-stated":  # the walk that comes before the table applies this rule too
        monkeypatch.setattr(exact, "as_stated", lambda *_: [])
    assert all(map(is_right, cases))
    monkeypatch.setattr(rules, "RULES", [rule for rule in rules.RULES if rule.name != name])
    monkeypatch.delitem(respell.RESPELLINGS, name, raising=False)
    rules.those_that.cache_clear()
    assert not all(map(is_right, cases))


def test_the_manual_lists_the_rules_in_their_order():
    manual = (ROOT / "docs/matching.md").read_text("utf-8").partition("\n## The rules\n")[2]
    rows = re.findall(r"(?m)^\| `([\w-]+)`(\\\*)? \|", manual.partition("\n## ")[0])
    assert [(name, bool(star)) for name, star in rows] == [
        (rule.name, rule.spares_git) for rule in rules.RULES
    ]
