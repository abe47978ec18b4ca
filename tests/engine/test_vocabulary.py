"""`repairs`, `code` and `refuse`: what happened, as words from two closed tables."""

import ast
import copy
import pickle
from pathlib import Path

import pytest

import purepatch
from purepatch import PatchError, apply, apply_edit, apply_files
from purepatch._vocabulary import CODES, REPAIRS

TEXT = "one\ntwo\nthree\nfour\nfive\n"
SOURCE = [
    ast.parse(path.read_text(encoding="utf-8"))
    for path in Path(purepatch.__file__).parent.rglob("*.py")
    if path.name != "_vocabulary.py"
]


def diff(header="@@ -2,3 +2,3 @@", body=" two\n-three\n+3\n four\n", name="f"):
    return f"--- a/{name}\n+++ b/{name}\n{header}\n{body}"


FLAWED = {
    "counts": diff("@@ -2,2 +2,2 @@"),
    "offset": diff("@@ -1,3 +1,3 @@"),
    "trailing-whitespace": diff(body=" two \n-three\n+3\n four\n"),
    "indentation": diff(body="   two\n-  three\n+  3\n   four\n"),
}


def test_a_flawless_edit_has_no_repairs_and_passes_any_refuse():
    report = apply_files(f"Here:\n```diff\n{diff()}```\n", {"f": TEXT}, refuse=list(REPAIRS))
    assert report.ok and report.repairs == report.to_dict()["repairs"] == []


@pytest.mark.parametrize("word", FLAWED)
def test_a_repair_is_named_and_can_be_refused(word):
    report = apply_files(FLAWED[word], {"f": TEXT}, refuse=REPAIRS.keys() - {word})
    assert report.repairs == report.files[0].hunks[0].repairs == [word]
    tree = {"f": TEXT}
    error = apply_files(FLAWED[word], tree, refuse=[word]).to_dict()["results"][0]["error"]
    assert (error["code"], tree) == ("repair-refused", {"f": TEXT}) and word in error["message"]
    with pytest.raises(PatchError, match=word):
        apply(FLAWED[word], TEXT, refuse=[word])


def test_apply_edit_takes_refuse():
    assert apply_edit("  a\n  b\n", "a\nb\n", "c\n", refuse=["fuzz"]) == "  c\n"
    with pytest.raises(PatchError, match="indentation"):
        apply_edit("  a\n  b\n", "a\nb\n", "c\n", refuse=["indentation"])


@pytest.mark.parametrize("refuse", [["whitespace"], "fuzz", 3, [None]])
def test_an_unknown_word_is_an_error(refuse):
    with pytest.raises(PatchError, match="refuse takes"):
        apply_files(diff(), {"f": TEXT}, refuse=refuse)


@pytest.mark.parametrize(
    ("patch", "options", "code"),
    [
        ("Looks good.", {}, "no-edit"),
        (diff(body=" two\n-three\n"), {}, "cut-off"),
        (diff(name="g"), {}, "no-such-file"),
        (diff(name="../f"), {}, "outside-root"),
        (diff(body=" two\n-drei\n+3\n four\n"), {}, "no-match"),
        ('{"path": "f", "old_str": "e\\n", "new_str": "e!\\n"}', {}, "ambiguous"),
        (diff(body=" two\n-3\n+three\n four\n"), {}, "already-applied"),
        (diff(), {"check": lambda *_: "no"}, "vetoed"),
    ],
)
def test_each_refusal_has_its_code(patch, options, code):
    try:
        error = apply_files(patch, {"f": TEXT}, **options).files[0].error
    except PatchError as raised:
        error = raised
    assert error.code == pickle.loads(pickle.dumps(error)).code == code


def test_the_source_uses_every_word_and_no_code_besides():
    nodes = [node for tree in SOURCE for node in ast.walk(tree)]
    strings = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert not (CODES.keys() | REPAIRS.keys()) - strings
    given = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "code"]
    assert {each.value for each in given if isinstance(each, ast.Constant)} <= CODES.keys()


@pytest.mark.parametrize("patch", [FLAWED["offset"], diff("@@ ... @@", "-e\n+f\n")])
def test_a_report_can_be_pickled_and_copied(patch):
    report = apply_files(patch, {"f": TEXT + "e\ne\n"})
    for other in (pickle.loads(pickle.dumps(report)), copy.deepcopy(report)):
        assert (other.to_dict(), str(other), other.diff) == (
            report.to_dict(),
            str(report),
            report.diff,
        )


def test_the_message_for_many_files_fits_in_a_prompt_and_still_names_the_failure():
    tree = {f"f{number}": TEXT for number in range(2000)}
    report = apply_files("".join(diff(name=name) for name in [*tree, "gone"]), tree)
    assert len(str(report)) < 5000 and "failed gone" in str(report)
    assert "and 1,950 more files" in str(report)
