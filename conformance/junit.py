"""Results as JUnit XML, which CI services show as tests: a suite for each patcher."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path
from xml.etree import ElementTree

from . import rerun
from .display import one_line, visible
from .groups import by
from .results import FAILURES, Row


def write(rows: Sequence[Row], failing: Collection[tuple[str, str]], path: Path) -> None:
    """The (patcher, case) pairs in `failing` fail. Other faults are tolerated, so are skips."""
    root = ElementTree.Element("testsuites")
    for patcher, part in by(rows, "patcher").items():
        suite = ElementTree.SubElement(root, "testsuite", name=one_line(patcher))
        for row in part:
            fails = (patcher, row["case"]) in failing
            if fails or row["outcome"] != "unsupported":
                suite.append(_test(row, fails))
        for count, found in (("tests", "*"), ("failures", "*/failure"), ("skipped", "*/skipped")):
            suite.set(count, str(len(suite.findall(found))))
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)


def _test(row: Row, fails: bool) -> ElementTree.Element:
    test = ElementTree.Element(
        "testcase",
        classname=one_line(f"{row['patcher']}.{row['family']}"),
        name=one_line(row["case"]),
        time=f"{row['seconds'] or 0:.6f}",
    )
    if fails or row["outcome"] != "right":
        note = ElementTree.SubElement(
            test, "failure" if fails else "skipped", message=row["outcome"]
        )
        if row["outcome"] in FAILURES:
            parts = [row["message"], row.get("mismatch") or row["actual"], rerun.command(row)]
            note.text = visible("\n".join(filter(None, parts)))
    return test
