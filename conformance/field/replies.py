"""Makes cases from the three sources that hold models' replies."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable

from ..case import Basis, Case, File, Format, Tree
from ..logs.clones import Clones
from ..logs.repository import Repository
from . import tasks
from .reading import hunks_in, paths_in

Save = Callable[[Case], None]
_END_TOKEN = re.compile(r"<\|(endoftext|im_end)\|>")
_AGENTLESS_RUNS = ("0e0c325", "1e1deae", "b7f60c0")  # later commits drop their output


def swe_bench_outputs(source: Repository, clones: Clones, save: Save) -> None:
    for path in source.matching(r"outputs/[^/]+\.jsonl"):
        for row in map(json.loads, source.contents(path).splitlines()):
            reply, *ended = _END_TOKEN.split(row["full_output"], maxsplit=1)
            if before := _files_of_task(row["instance_id"], reply, clones):
                model = row["model_name_or_path"].rpartition("/")[2]
                save(_case(model, "unified", before, reply, cut_off=not (ended or _closes(reply))))


def agentless(source: Repository, clones: Clones, save: Save) -> None:
    for run in map(source.at, _AGENTLESS_RUNS):
        for path in run.matching(r".*/output\.jsonl"):
            settings = json.loads(run.contents(path.replace("output.jsonl", "args.json")))
            for row in map(json.loads, run.contents(path).splitlines()):
                for reply in row["raw_output"]:
                    if before := _files_of_task(row["instance_id"], reply, clones):
                        save(_case(settings["model"], "search-replace", before, reply))


def llm_patch(source: Repository, clones: Clones, save: Save) -> None:
    """The model was shown one file. Its headers are given that name, as its caller knew it."""
    originals = source.matching(r"benchmarks/generated/.*/before\.\w+")
    beside = {posixpath.dirname(path): path for path in originals}
    for path in source.matching(r"benchmarks/generated/.*/diffs/(?!.*guided)[^/]+\.diff"):
        folder, _, model = path.removesuffix(".diff").partition("/diffs/")
        name = posixpath.basename(beside[folder])
        reply = source.contents(path).decode()
        reply = re.sub(r"(?m)^--- .*\n\+\+\+ .*", f"--- a/{name}\n+++ b/{name}", reply)
        if hunks_in(reply):
            save(_case(model, "unified", {name: File(source.contents(beside[folder]))}, reply))


def _closes(reply: str) -> bool:
    """Whether the reply opens a fence or a tag, and closes each one."""
    fences, tags = len(re.findall(r"(?m)^```", reply)), reply.count("<patch>")
    return fences + tags > 0 and fences % 2 == 0 and tags <= reply.count("</patch>")


def _files_of_task(task: str, reply: str, clones: Clones) -> Tree:
    """The files that the reply names. Empty if it holds no edit, or names none that exists."""
    if not hunks_in(reply) or not (repository := tasks.repository_of(task, clones)):
        return {}
    found = {path: repository.file(path) for path in paths_in(reply)}
    return {path: File(data) for path, data in found.items() if data is not None}


def _case(model: str, format: Format, before: Tree, reply: str, *, cut_off: bool = False) -> Case:
    basis: Basis = "intent" if cut_off else "unjudged"
    return Case("", "", format, basis, before, None, reply.encode(), about=model)
