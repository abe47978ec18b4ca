"""A small function to edit, and ways to send it new text."""

import json

from purepatch import apply_files

CODE = "def pour(cup):\n    warm(cup)\n    fill(cup)\n    stir(cup)\n    return cup\n"


def write(name, content):
    return json.dumps({"name": "write_file", "arguments": {"path": name, "content": content}})


def code_of(patch, tree, **options):
    before = dict(tree)
    report = apply_files(patch, tree, **options)
    assert not report.ok and tree == before
    return report.files[0].error.code
