"""Paths at and past what the system can hold."""

import subprocess
from functools import partial

import pytest

import purepatch
from purepatch.tools import TextEditor
from tests.engine.faults import forks
from tests.engine.trees import create, delete, edit, posix_only, snapshot

pytestmark = [posix_only, forks]


def test_a_root_with_a_nul_is_an_error():
    for call in (partial(purepatch.apply_files, edit("f")), purepatch.recover, TextEditor):
        with pytest.raises(purepatch.PatchError):
            call("a\0b")


def test_a_directory_1500_deep_is_made_edited_and_replaced(tmp_path):
    deep = "d/" * 1500 + "f"
    try:
        for patch in (create(deep, "old\n"), edit(deep), delete(deep, "new\n") + create("d")):
            assert purepatch.apply_files(patch, tmp_path).ok
            assert purepatch.recover(tmp_path).warnings == []
        assert snapshot(tmp_path) == {"d": b"new\n"}
    finally:
        subprocess.run(["/bin/rm", "-rf", tmp_path / "d"], check=True)


def test_a_path_too_long_for_the_system_changes_nothing(disk):
    root = disk({})
    assert "too long" in str(purepatch.apply_files(create("d/" * 2045 + "f"), root.root))
    assert root.files() == {}
