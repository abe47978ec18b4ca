"""What must hold for any input: a byte of options, a patch, `SEPARATOR`, and a file's content."""

import json
import re
from contextlib import suppress

import purepatch
from purepatch._vocabulary import CODES, REPAIRS

SEPARATOR = b"\n~~~\n"
GNU, REVERSE, PARTIAL, OVERWRITE, WHOLE_FILE, V4A = 1, 2, 4, 8, 16, 32


def check(data: bytes) -> None:
    flags = data[0] if data else 0
    patch, _, source = data[1:].partition(SEPARATOR)
    options = {"mode": "gnu" if flags & GNU else "careful", "reverse": bool(flags & REVERSE)}
    format = {WHOLE_FILE: "whole-file", V4A: "v4a"}.get(flags & (WHOLE_FILE | V4A))
    options |= {"format": format} if format else {}
    purepatch.detect_format(patch)
    with suppress(purepatch.PatchError):
        purepatch.apply(patch, source, **options)
    before = {"f": source, "d/g": b"one\ntwo\n"}
    files = dict(before)
    options |= {"partial": bool(flags & PARTIAL), "overwrite": bool(flags & OVERWRITE)}
    try:
        report = purepatch.apply_files(patch, files, **options)
    except purepatch.ParseError as error:
        assert 1 <= error.line <= patch.count(b"\n") + 2, error.line
        _assert_harmless(str(error))
        assert files == before and error.code in CODES
        return
    _assert_harmless(str(report))
    json.dumps(report.to_dict())
    assert set(report.repairs) <= REPAIRS.keys(), report.repairs
    assert report.ok or options["partial"] or files == before
    assert report.ok or any(file.error for file in report.files)
    for path in files:
        assert not {"", ".", "..", ".git"} & set(path.lower().split("/")), path
    if files != before:
        undoing = purepatch.apply_files(report.diff, files, reverse=True, max_fuzz=0)
        assert files == before, f"{report.diff}\n{undoing}"


def _assert_harmless(message: str) -> None:
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", message), message
    message.encode()
