"""Libraries that apply patches. Where one only edits text, its adapter handles the file."""

from __future__ import annotations

import io
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from .job import UNSUPPORTED, Adapter, Answer, Job, answer, read, write


def purepatch(mode: str) -> Adapter:
    """Any revision of the engine can be judged, so `repairs` and `code` may be missing."""
    lib = import_module("purepatch")
    strip = 1 if mode == "gnu" else None

    def apply(job: Job) -> Answer:
        if job.format == "str-replace":
            edit = job.edit
            path, old, new = edit["path"], edit["old"], edit["new"]
            write(path, lib.apply_edit(text := read(path), old, new, replace_all=edit["all"]))
            seconds = time.perf_counter() - job.started
            # apply_edit gives no report, so the same edit is made again, in memory, for one.
            call = {"path": "f", "old_str": old, "new_str": new, "replace_all": edit["all"]}
            with suppress(lib.PatchError):
                repairs = getattr(lib.apply_files(json.dumps(call), {"f": text}), "repairs", [])
                return answer(True) | {"seconds": seconds, "repairs": repairs}
            return answer(True) | {"seconds": seconds}
        options = {"strip": strip, "reverse": job.reverse, "max_fuzz": job.fuzz, "mode": mode}
        if job.format == "whole-file":
            options |= {"format": job.format, "overwrite": True}
        report = lib.apply_files(job.data, job.root, **options)
        hunks = [
            None if hunk.line is None else {"offset": hunk.offset, "fuzz": hunk.fuzz}
            for file in report.files
            for hunk in file.hunks
        ]
        facts = {"hunks": hunks, "repairs": getattr(report, "repairs", [])}
        if report.ok:
            return answer(True) | facts
        codes = (getattr(file.error, "code", "") for file in report.files if file.error)
        return answer(False, str(report)) | facts | {"code": next(codes, "")}

    def apply_or_name_the_error(job: Job) -> Answer:
        try:
            return apply(job)
        except lib.PatchError as error:
            return answer(False, str(error)) | {"code": getattr(error, "code", "")}

    others = "" if mode == "gnu" else " search-replace v4a str-replace json-edit whole-file reply"
    return Adapter("unified reverse" + others, apply_or_name_the_error)


def pypi_purepatch() -> Adapter:
    lib = import_module("purepatch")
    if not Path(str(lib.__file__)).is_relative_to(sys.prefix):
        raise ImportError(f"{lib.__file__} is not the purepatch of this environment")

    def apply(job: Job) -> Answer:
        if job.format == "unified":
            report = lib.apply_files(job.text, job.root, reverse=job.reverse, max_fuzz=job.fuzz)
            return answer(report.ok) if report else answer(False, "no patch found")
        edit = job.edit
        if edit["all"]:
            return UNSUPPORTED
        write(edit["path"], lib.apply_edit(read(edit["path"]), edit["old"], edit["new"]))
        return answer(True)

    return Adapter("unified str-replace reverse", apply, (lib.PatchError,))


def mpatch() -> Adapter:
    lib = import_module("mpatch")

    def apply(job: Job) -> Answer:
        if not (patches := lib.parse_auto(job.text)):
            return answer(False, "no patch found")
        if job.reverse:
            patches = lib.invert_patches(patches)
        return answer(lib.apply_patches_to_dir(patches, job.root, atomic=True).all_applied_cleanly)

    return Adapter("unified search-replace reply reverse", apply, (lib.MpatchError, UnicodeError))


def patch_ng() -> Adapter:
    lib = import_module("patch_ng")

    def apply(job: Job) -> Answer:
        patches = lib.fromstring(job.data)
        if not patches:
            return answer(False, "could not be parsed")
        return answer((patches.revert if job.reverse else patches.apply)(root=job.root))

    return Adapter("unified reverse", apply)


def whatthepatch() -> Adapter:
    lib = import_module("whatthepatch")

    def apply(job: Job) -> Answer:
        diffs = [diff for diff in lib.parse_patch(job.text) if diff.changes]
        if not diffs or any(isinstance(diff.changes[0].line, bytes) for diff in diffs):
            return answer(False, "no diff of text found")
        # It returns lines without their endings, so give them the file's own.
        text = read(job.path)
        newline = "\r\n" if "\r\n" in text else "\n"
        last = newline if text.endswith("\n") or not text else ""
        for diff in diffs:
            lines = lib.apply_diff(diff, text, reverse=job.reverse)
            text = newline.join(lines) + last if lines else ""
        write(job.path, text)
        return answer(True)

    return Adapter("unified reverse single-file", apply, (lib.exceptions.WhatThePatchException,))


def unipatch() -> Adapter:
    lib = import_module("unipatch")

    def apply(job: Job) -> Answer:
        write(job.path, lib.apply_patch(read(job.path), job.text, forwards=not job.reverse))
        return answer(True)

    return Adapter("unified reverse single-file", apply, (lib.PatchError,))


def apply_edit_block() -> Adapter:
    lib = import_module("apply_edit_block")

    def apply(job: Job) -> Answer:
        if job.format == "str-replace":
            edit = job.edit
            if edit["all"]:
                return UNSUPPORTED
            edits = [{"search": edit["old"], "replace": edit["new"]}]
        elif not (edits := lib.parse_blocks(job.text)):
            return answer(False, "no block found")
        result = lib.apply_edits(read(job.path), edits)
        if result.ok:
            write(job.path, result.text)
        return answer(result.ok)

    return Adapter("search-replace str-replace single-file", apply)


def codex_apply_patch() -> Adapter:
    lib = import_module("codex_apply_patch")

    def apply(job: Job) -> Answer:
        # 0.4.0 returns an empty string, and raises nothing, when a chunk does not match.
        return answer(lib.apply_patch(job.text).startswith("Success"))

    return Adapter("v4a", apply, (RuntimeError, UnicodeError))


def patch_fixer() -> Adapter:
    """It mends a diff for `git apply`, which then gets it."""
    fix_patch, errors = import_module("patch_fixer").fix_patch, import_module("patch_fixer.errors")

    def apply(job: Job) -> Answer:
        lines = io.StringIO(job.data.decode(), newline=None).readlines()  # as from a text file
        fixed = "".join(fix_patch(lines, job.root)).removesuffix("\n").encode() + b"\n"
        env = os.environ | {"GIT_CEILING_DIRECTORIES": os.path.dirname(job.root)}
        done = subprocess.run(["git", "apply"], input=fixed, env=env, capture_output=True)
        return answer(done.returncode == 0, done.stderr.decode(errors="replace"))

    refusals = errors.HunkErrorBase, errors.EmptyHunk, ValueError, OSError, NotImplementedError
    return Adapter("unified", apply, refusals)
