"""The code of each refusal that a tree gives, the repair of a path, and read-only roots."""

import os
from types import MappingProxyType

import pytest

import purepatch
from tests.engine.trees import Link, block, create, delete, edit, posix_only, rename

FILES = {"f": "old\n", "d/g": "old\n", "wide": "old\n".encode("utf-16")}


@pytest.mark.parametrize(
    ("patch", "options", "code"),
    [
        (edit("absent"), {}, "no-such-file"),
        (create("f"), {}, "file-exists"),
        (rename("f", "d/g"), {}, "file-exists"),
        (edit("d"), {}, "not-a-file"),
        (create("f/inner"), {}, "not-a-file"),
        (edit("../f"), {}, "outside-root"),
        (block("/elsewhere/f"), {}, "outside-root"),
        (create(".git/config"), {}, "bad-path"),
        (edit("f"), {"strip": 5}, "bad-path"),
        (edit("wide"), {}, "encoding"),
        (edit("f", new="é\n"), {"encoding": "ascii"}, "encoding"),
        (delete("f", ""), {}, "no-match"),
        (edit("f"), {"check": lambda *_: "no"}, "vetoed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_each_refusal_has_its_code(tree, patch, options, code):
    assert tree(FILES).apply(patch, **options).files[0].error.code == code


@posix_only
def test_a_symlink_out_of_the_root_has_the_code_of_any_way_out(disk):
    assert disk({"link": Link("..")}).apply(create("link/f")).files[0].error.code == "outside-root"


def named(name):
    return f"--- {name}\n+++ {name}\n@@ -1 +1 @@\n-old\n+new\n"


@pytest.mark.parametrize("patch", [named("project/f"), block("d\\g"), block("@d/g")])
def test_a_path_that_took_a_guess_is_a_repair(tree, patch):
    if os.name == "nt":
        pytest.skip("a backslash is no slip there")
    root = tree(FILES)
    assert root.apply(patch, refuse=["path"]).files[0].error.code == "repair-refused"
    assert root.apply(patch).repairs == ["path"]


@pytest.mark.parametrize("patch", [named("d/g"), edit("d/g"), create("d/h"), block("d/g")])
def test_a_path_as_its_format_writes_it_is_none(tree, patch):
    report = tree(FILES).apply(patch)
    assert (report.ok, report.repairs) == (True, [])


def test_a_read_only_mapping_serves_a_dry_run_alone():
    root = MappingProxyType({"f": b"old\n"})
    diff = purepatch.apply_files(block("f") + block("g", ""), root, dry_run=True).diff
    assert purepatch.apply_files(diff, after := dict(root)).ok
    assert after == {"f": b"new\n", "g": b"new\n"}
    with pytest.raises(purepatch.PatchError, match=r"read-only.*dry_run=True"):
        purepatch.apply_files(block("f"), root)
