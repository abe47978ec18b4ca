"""Agents' editing tools. Each is entered as near as can be to where its model's call arrives."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from .job import UNSUPPORTED, Adapter, Answer, Job, answer, read, write


def openai_agents() -> Adapter:
    """The SDK's own envelope parser and `apply_diff`, under an editor that writes last."""
    apply_diff = import_module("agents").apply_diff
    tool = import_module("agents.sandbox.capabilities.tools").SandboxApplyPatchTool(session=None)

    def apply(job: Job) -> Answer:
        planned: dict[str, str | None] = {}
        for step in tool.parse_custom_input(job.text):
            # Confinement and what to do about an existing file are left to the editor.
            target = step.move_to or step.path
            if not (_is_inside(step.path) and _is_inside(target)):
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
        return _commit(planned)

    return Adapter("v4a", apply, (ValueError, OSError))


def aider() -> Adapter:
    """Its own coder, with the tree's files in the chat, from the point where a reply is in."""
    coders, terminal = import_module("aider.coders"), import_module("aider.io").InputOutput
    model = import_module("aider.models").Model("gpt-4o")  # for its settings; it is never asked

    def apply(job: Job) -> Answer:
        if job.format == "whole-file" and "<write_to_file>" in job.text:
            return UNSUPPORTED
        coder = coders.Coder.create(
            model,
            "whole" if job.format == "whole-file" else "diff",
            terminal(pretty=False, yes=True, fancy_input=False),
            fnames=sorted(str(path) for path in Path().rglob("*") if path.is_file()),
            use_git=False,
            map_tokens=0,
        )
        coder.root = job.root  # without a repository, it is the files' common folder
        coder.abs_root_path_cache.clear()
        coder.choose_fence()
        # Its prompt names the fence to use, and a model obeys. The case has chosen already.
        if fence := re.search(r"(?m)^`{3,4}(?!`)", job.text):
            coder.fence = fence[0], fence[0]
        coder.partial_response_content, job.started = job.text, time.perf_counter()
        edits = [edit for edit in coder.get_edits() if edit[0]]
        if not edits:
            return answer(False, "no edit found")
        if not all(_is_inside(edit[0]) for edit in edits):  # aider would ask its user
            return answer(False, "outside the root")
        edits = coder.prepare_to_edit(coder.apply_edits_dry_run(edits))
        coder.apply_edits(edits)
        return answer(edits)

    return Adapter("search-replace whole-file", apply, (ValueError, OSError))


def openhands() -> Adapter:
    editing = import_module("openhands.tools.file_editor")
    patching = import_module("openhands.tools.apply_patch.definition")

    def apply(job: Job) -> Answer:
        if job.format == "v4a":
            seen = patching.ApplyPatchExecutor(job.root)(patching.ApplyPatchAction(patch=job.text))
        elif (edit := job.edit)["all"]:
            return UNSUPPORTED
        else:
            path = os.path.join(job.root, edit["path"])
            call = {"path": path, "old_str": edit["old"], "new_str": edit["new"]}
            seen = editor(editing.FileEditorAction(command="str_replace", **call))
        return answer(not seen.is_error, seen.text if seen.is_error else "")

    editor = editing.FileEditorExecutor()
    return Adapter("str-replace v4a", apply, (ValueError, OSError))


def hermes() -> Adapter:
    operations = import_module("tools.file_operations").ShellFileOperations

    def apply(job: Job) -> Answer:
        files = operations(_Shell(), job.root)
        if job.format == "v4a":
            result = files.patch_v4a(job.text)
        else:
            edit = job.edit
            result = files.patch_replace(edit["path"], edit["old"], edit["new"], edit["all"])
        return answer(result.success, result.error or "")

    return Adapter("str-replace v4a", apply, (UnicodeError,))


def deepagents() -> Adapter:
    backend = import_module("deepagents.backends").FilesystemBackend

    def apply(job: Job) -> Answer:
        edit = job.edit
        result = backend(job.root).edit("/" + edit["path"], edit["old"], edit["new"], edit["all"])
        return answer(not result.error, result.error or "")

    return Adapter("str-replace", apply, (ValueError,))


def gptme() -> Adapter:
    """Its blocks are SEARCH/REPLACE blocks with other words in the markers."""
    patch = import_module("gptme.tools.patch").execute_patch_impl

    def apply(job: Job) -> Answer:
        if job.format == "search-replace":
            blocks = re.sub(r"(?m)^<<<<<<< SEARCH", "<<<<<<< ORIGINAL", job.text)
            blocks = blocks[max(blocks.find("<<<<<<< ORIGINAL"), 0) :]  # it is told the file's name
            blocks = re.sub(r"(?m)^>>>>>>> REPLACE", ">>>>>>> UPDATED", blocks)
        elif (edit := job.edit)["all"]:
            return UNSUPPORTED
        else:
            blocks = f"<<<<<<< ORIGINAL\n{edit['old']}\n=======\n{edit['new']}\n>>>>>>> UPDATED"
        return answer(list(patch(blocks, Path(job.path))))

    return Adapter("search-replace str-replace single-file", apply, (ValueError,))


class _Shell:
    """Hermes reads and writes through a terminal. This one has no linters, which go online."""

    def execute(self, command: str, cwd: str, stdin_data: str = "", **_: object) -> dict[str, Any]:
        if command.startswith("command -v "):
            return {"output": "", "returncode": 1}
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=cwd,
            input=stdin_data.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        return {"output": done.stdout.decode(errors="replace"), "returncode": done.returncode}


def _is_inside(path: str) -> bool:
    return Path(path).resolve().is_relative_to(Path.cwd())


def _commit(planned: Mapping[str, str | None]) -> Answer:
    """Write each text, and delete where there is none."""
    for path, content in planned.items():
        if content is None:
            Path(path).unlink(missing_ok=True)
        else:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            write(path, content)
    return answer(True)
