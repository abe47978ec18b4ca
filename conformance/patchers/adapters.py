"""The worker's end of the protocol, for purepatch and for each peer on PyPI.

    python -I adapters.py NAME VERSION [DIRECTORY TO IMPORT FROM]

This is a script for the peer's own environment, so it imports nothing from the harness. Each
adapter makes the calls that its library's documentation shows, with the defaults. Where the
library only edits text, the adapter reads and writes the file, byte for byte, inside the timing.
"""

from __future__ import annotations

import json
import os
import runpy
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

Answer = dict[str, Any]


@dataclass
class Job:
    root: str
    data: bytes
    format: str
    reverse: bool
    fuzz: int
    path: str

    @property
    def text(self) -> str:
        return self.data.decode("utf-8", "surrogateescape")


@dataclass
class Adapter:
    takes: str
    apply: Callable[[Job], Answer]
    refusals: tuple[type[Exception], ...] = ()  # any other exception is a crash


def read(path: str) -> str:
    return Path(path).read_bytes().decode("utf-8", "surrogateescape")


def write(path: str, text: str) -> None:
    Path(path).write_bytes(text.encode("utf-8", "surrogateescape"))


def answer(applied: object, message: str = "") -> Answer:
    return {"status": "applied" if applied else "refused", "message": message}


def is_inside(path: str) -> bool:
    return Path(path).resolve().is_relative_to(Path.cwd())


def commit(planned: Mapping[str, str | None]) -> Answer:
    """Write each text, and delete where there is none."""
    for path, content in planned.items():
        if content is None:
            Path(path).unlink(missing_ok=True)
        else:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            write(path, content)
    return answer(True)


def purepatch(mode: str) -> Adapter:
    lib = import_module("purepatch")
    strip = 1 if mode == "gnu" else None

    def apply(job: Job) -> Answer:
        if job.format == "str-replace":
            edit = json.loads(job.data)
            path, old, new = edit["path"], edit["old"], edit["new"]
            write(path, lib.apply_edit(read(path), old, new, replace_all=edit["all"]))
            return answer(True)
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
        edit = json.loads(job.data)
        if edit["all"]:
            return {"status": "unsupported"}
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

    return Adapter("unified search-replace reverse", apply, (lib.MpatchError, UnicodeError))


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
            edit = json.loads(job.data)
            if edit["all"]:
                return {"status": "unsupported"}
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


def openai_agents() -> Adapter:
    """The SDK's own envelope parser and `apply_diff`, under an editor that writes last."""
    apply_diff = import_module("agents").apply_diff
    tool = import_module("agents.sandbox.capabilities.tools").SandboxApplyPatchTool(session=None)

    def apply(job: Job) -> Answer:
        planned: dict[str, str | None] = {}
        for step in tool.parse_custom_input(job.text):
            # Confinement and what to do about an existing file are left to the editor.
            target = step.move_to or step.path
            if not (is_inside(step.path) and is_inside(target)):
                return answer(False, "outside the root")
            if step.type == "create_file":
                if os.path.lexists(target) and target not in planned:
                    return answer(False, f"{target} exists")
                planned[target] = apply_diff("", step.diff, mode="create")
                continue
            text = planned.get(step.path) or read(step.path)
            planned[step.path] = None
            if step.type == "update_file":
                planned[target] = apply_diff(text, step.diff)
        return commit(planned)

    return Adapter("v4a", apply, (ValueError, OSError))


def aider() -> Adapter:
    """Its parser and its matcher, with the tree's files in the chat, writing last."""
    lib = import_module("aider.coders.editblock_coder")

    def apply(job: Job) -> Answer:
        in_chat = sorted(str(path) for path in Path().rglob("*") if path.is_file())
        blocks = lib.find_original_update_blocks(job.text, valid_fnames=in_chat)
        if not (edits := [block for block in blocks if block[0]]):  # the rest are shell commands
            return answer(False, "no block found")
        planned: dict[str, str] = {}
        for path, old, new in edits:
            if not is_inside(path):  # aider would ask its user
                return answer(False, "outside the root")
            if path in planned:
                text = planned[path]
            else:
                text = read(path) if old.strip() or os.path.exists(path) else ""
            # It creates a missing file at once. A place that exists leaves that to `commit`.
            stand_in = Path.home() / Path(path).name
            stand_in.touch()
            if (result := lib.do_replace(stand_in, text, old, new, ("```", "```"))) is None:
                return answer(False, f"a block does not match {path}")
            planned[path] = result
        return commit(planned)

    return Adapter("search-replace", apply, (ValueError, OSError))


def openhands() -> Adapter:
    editor = import_module("openhands_aci.editor").OHEditor()

    def apply(job: Job) -> Answer:
        edit = json.loads(job.data)
        if edit["all"]:
            return {"status": "unsupported"}
        path = os.path.join(job.root, edit["path"])
        result = editor(command="str_replace", path=path, old_str=edit["old"], new_str=edit["new"])
        return answer(not result.error, result.error or "")

    refusal = import_module("openhands_aci.editor.exceptions").ToolError
    return Adapter("str-replace", apply, (refusal,))


ADAPTERS: dict[str, Callable[[], Adapter]] = {
    "purepatch": partial(purepatch, "careful"),
    "purepatch-gnu-mode": partial(purepatch, "gnu"),
    "pypi-purepatch": pypi_purepatch,
    "mpatch": mpatch,
    "patch-ng": patch_ng,
    "whatthepatch": whatthepatch,
    "unipatch": unipatch,
    "apply-edit-block": apply_edit_block,
    "codex-apply-patch": codex_apply_patch,
    "openai-agents": openai_agents,
    "aider": aider,
    "openhands": openhands,
}


def attempt(adapter: Adapter, request: dict[str, Any]) -> Answer:
    data = Path(request["input"]).read_bytes()
    job = Job(request["root"], data, *(request[k] for k in ("format", "reverse", "fuzz", "path")))
    os.chdir(job.root)
    started = time.perf_counter()
    try:
        reply = adapter.apply(job)
    except adapter.refusals as error:
        reply = answer(False, str(error))
    return reply | {"seconds": time.perf_counter() - started}


def start(name: str, version: str, *import_from: str) -> tuple[Answer, Callable[[Answer], Answer]]:
    sys.path[:0] = import_from
    adapter = ADAPTERS[name]()
    return {"version": version, "takes": adapter.takes.split()}, partial(attempt, adapter)


if __name__ == "__main__":
    serve = runpy.run_path(str(Path(__file__).with_name("serving.py")))["serve"]
    serve(partial(start, *sys.argv[1:]))
