"""A small commit of several files, which needs a journal."""

from tests.engine.trees import create, delete, edit, plain

JOURNAL = ".purepatch-journal"
OLD = plain({"a": "old\n", "d/b": "old\n", "gone": "old\n", "last": "old\n"})
PATCH = edit("a") + edit("d/b") + create("d/made") + delete("gone") + delete("last")
