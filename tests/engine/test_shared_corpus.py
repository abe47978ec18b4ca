"""The frozen corpus, field cases included, applied in memory. It needs no reference tool."""

from dataclasses import replace

import pytest

import purepatch
from conformance import corpus, known_failures
from conformance.gate import kind_of

CASES = [
    case
    for case in corpus.load().cases
    if kind_of(case) not in ("git", "adversarial", "misleading")
]
KNOWN = {entry.case for entry in known_failures.read()}  # the gate sees that these still fail


def contents(tree):
    return {path: file.data for path, file in tree.items()}


def outcome(case):
    """The tree after the edit, or None for a refusal."""
    tree = contents(case.before)
    try:
        if edit := case.edit:
            text = tree[edit.path].decode(errors="surrogateescape")
            text = purepatch.apply_edit(text, edit.old, edit.new, replace_all=edit.all)
            return tree | {edit.path: text.encode(errors="surrogateescape")}
        options = {"format": case.format, "overwrite": True} if case.format == "whole-file" else {}
        report = purepatch.apply_files(
            case.patch, tree, None, case.reverse, False, case.fuzz, **options
        )
        if report.ok:
            return {p: x.encode() if isinstance(x, str) else x for p, x in tree.items()}
    except purepatch.PatchError:
        pass
    assert tree == contents(case.before)
    return None


def is_right(case):
    result = outcome(case)
    if result is None:
        # The gate holds look-alike edits to a share, and counts where fuzz is declined.
        return case.expects != "apply" or kind_of(case) == "look-alike" or case.family == "rotted"
    return case.after is not None and result == contents(case.after)


def test_all_field_cases_are_there():
    assert sum(case.family == "field" for case in CASES) == 259


@pytest.mark.parametrize("family", sorted({case.family for case in CASES}))
def test_family(family):
    cases = [case for case in CASES if case.family == family and case.id not in KNOWN]
    assert [case.id for case in cases if not is_right(case)] == []


def saved_on_windows(case):
    def saved(tree):
        return tree and {
            path: replace(file, data=b"\xef\xbb\xbf" + file.data.replace(b"\n", b"\r\n"))
            for path, file in tree.items()
        }

    return replace(case, before=saved(case.before), after=saved(case.after))


def edits_plain_files(case):
    files = [file.data for tree in (case.before, case.after or {}) for file in tree.values()]
    is_plain = all(b"\n" in data and b"\r" not in data and data.isascii() for data in files)
    return is_plain and set(case.before) == set(case.after or case.before)


def test_a_byte_order_mark_and_crlf_lead_to_no_wrong_write():
    # A tool could have written this diff for the file with CRLF too, so it is taken at its word.
    exempt = {"unified-zero-context-insertion", *KNOWN}
    cases = [case for case in CASES if case.family == "field" or case.id.endswith("-0001")]
    cases = [saved_on_windows(c) for c in cases if edits_plain_files(c) and c.id not in exempt]
    assert len(cases) > 300
    wrong = [c.id for c in cases if outcome(c) not in (None, c.after and contents(c.after))]
    assert wrong == []
