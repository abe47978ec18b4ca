"""Runs inside Pyodide, on the installed wheel: each format, in memory and on its file system."""

import errno
import os
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import purepatch
from purepatch._cli import main

BEFORE = {"src/app.py": b"# caf\xe9\r\nold\r\n", "notes.txt": b"notes\n"}
AFTER = {"src/app.py": b"# caf\xe9\r\nnew\r\n", "notes.txt": b"notes\n", "doc/new.txt": b"made\n"}
EDITS = {
    "unified": "--- a/src/app.py\n+++ b/src/app.py\n@@ -2 +2 @@\n-old\n+new\n",
    "search-replace": "src/app.py\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n",
    "v4a": "*** Begin Patch\n*** Update File: src/app.py\n@@\n-old\n+new\n*** End Patch\n",
}
PATCHES = {
    "unified": EDITS["unified"] + "--- /dev/null\n+++ b/doc/new.txt\n@@ -0,0 +1 @@\n+made\n",
    "search-replace": EDITS["search-replace"]
    + "doc/new.txt\n<<<<<<< SEARCH\n=======\nmade\n>>>>>>> REPLACE\n",
    "v4a": EDITS["v4a"].replace("*** End", "*** Add File: doc/new.txt\n+made\n*** End"),
}
GIT = r"""diff --git a/notes.txt b/bin/run
old mode 100644
new mode 100755
rename from notes.txt
rename to bin/run
diff --git a/link b/link
new file mode 120000
--- /dev/null
+++ b/link
@@ -0,0 +1 @@
+bin/run
\ No newline at end of file
diff --git a/logo b/logo
new file mode 100644
index 0000000000000000000000000000000000000000..f971a5e28b6c4cb237ca3c7349e33bb600dbc907
GIT binary patch
literal 4
LcmZQzWcm*P0SW;F

literal 0
HcmV?d00001

"""


def directory(files):
    root = Path(tempfile.mkdtemp())
    for name, content in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(content)
    return root


def files_in(root):
    if isinstance(root, dict):
        return root
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if not p.is_dir()}


class Checks(unittest.TestCase):
    def test_this_is_the_wheel_in_pyodide(self):
        self.assertEqual(sys.platform, "emscripten")
        self.assertIn("site-packages", purepatch.__file__)

    def test_each_format_on_a_text(self):
        for format, patch in EDITS.items():
            with self.subTest(format):
                self.assertEqual(purepatch.apply(patch, BEFORE["src/app.py"]), AFTER["src/app.py"])
        self.assertEqual(purepatch.apply(EDITS["unified"], "\nold\n", mode="gnu"), "\nnew\n")
        self.assertEqual(purepatch.apply_edit("x = 1\n", "1", "2"), "x = 2\n")

    def test_each_format_on_each_tree_and_back(self):
        for format, patch in PATCHES.items():
            for make in (dict, directory):
                with self.subTest(format, tree=make.__name__):
                    root = make(BEFORE)
                    report = purepatch.apply_files(patch, root)
                    self.assertEqual((report.ok, report.format), (True, format), report)
                    self.assertEqual(files_in(root), AFTER)
                    self.assertTrue(purepatch.apply_files(report.diff, root, reverse=True).ok)
                    self.assertEqual(files_in(root), BEFORE)

    def test_modes_links_renames_and_binary_files(self):
        root = directory(BEFORE)
        report = purepatch.apply_files(GIT, root)
        self.assertTrue(report.ok, report)
        self.assertTrue((root / "bin/run").stat().st_mode & 0o100)
        self.assertEqual(os.readlink(root / "link"), "bin/run")
        self.assertEqual((root / "logo").read_bytes(), b"\0\1\2\xff")
        self.assertTrue(purepatch.apply_files(GIT, root, reverse=True).ok)
        self.assertEqual(files_in(root), BEFORE)

    def test_a_failed_write_is_undone_without_hard_links(self):
        root = directory(BEFORE)
        with mock.patch("os.mkdir", side_effect=OSError(errno.ENOSPC, "full")):
            self.assertIn("full", str(purepatch.apply_files(PATCHES["v4a"], root)))
        self.assertEqual(files_in(root), BEFORE)

    def test_a_durable_commit_and_a_recovery(self):
        root = directory(BEFORE | {".purepatch-journal": b""})
        self.assertIn("recovered", purepatch.recover(root).warnings[0])
        self.assertTrue(purepatch.apply_files(PATCHES["v4a"], root, durable=True).ok)
        self.assertEqual(files_in(root), AFTER)

    def test_a_link_out_of_the_root_is_refused(self):
        root, outside = directory({}), directory(BEFORE)
        (root / "src").symlink_to(outside / "src")
        self.assertIn("leaves the root", str(purepatch.apply_files(EDITS["v4a"], root)))
        self.assertEqual(files_in(outside), BEFORE)

    def test_the_command(self):
        root, patch = directory(BEFORE), directory({"p": PATCHES["v4a"].encode()}) / "p"
        self.assertEqual(main(["-s", "-d", str(root), str(patch)]), 0)
        self.assertEqual(files_in(root), AFTER)


print("Python", sys.version.split()[0], "on", sys.platform)
result = unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Checks))
assert result.wasSuccessful() and result.testsRun
