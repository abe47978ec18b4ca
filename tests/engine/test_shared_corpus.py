"""The frozen corpus, field cases included, applied in memory. It needs no reference tool."""

import pytest

import purepatch
from conformance import corpus
from conformance.gate import kind_of

CASES = [case for case in corpus.load().cases if kind_of(case) not in ("git", "adversarial")]
# These hold cases that GNU's fuzz refuses or misplaces too. The gate examines each of them.
LEFT_TO_FUZZ = ("rotted", "unified-target-gone")


def contents(tree):
    return {path: file.data for path, file in tree.items()}


def outcome(case, mode="careful"):
    """The tree after the edit, or None for a refusal."""
    tree = contents(case.before)
    try:
        if edit := case.edit:
            text = tree[edit.path].decode(errors="surrogateescape")
            text = purepatch.apply_edit(text, edit.old, edit.new, replace_all=edit.all)
            return tree | {edit.path: text.encode(errors="surrogateescape")}
        if purepatch.apply_files(
            case.patch, tree, None, case.reverse, False, case.fuzz, mode=mode
        ).ok:
            return {p: x.encode() if isinstance(x, str) else x for p, x in tree.items()}
    except purepatch.PatchError:
        pass
    assert tree == contents(case.before)
    return None


def is_right(case):
    result = outcome(case)
    if case.family in LEFT_TO_FUZZ and result != (case.after and contents(case.after)):
        as_gnu = outcome(case, "gnu")
        return result in (None, as_gnu) and as_gnu != (case.after and contents(case.after))
    if result is None:
        return case.after is None or case.may_refuse
    return case.after is not None and result == contents(case.after)


def test_all_field_cases_are_there():
    assert sum(case.family == "field" for case in CASES) == 44


@pytest.mark.parametrize("family", sorted({case.family for case in CASES}))
def test_family(family):
    cases = [case for case in CASES if case.family == family]
    assert [case.id for case in cases if not is_right(case)] == []
