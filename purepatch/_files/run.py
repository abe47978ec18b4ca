"""Takes a patch from plan to commit to report."""

from __future__ import annotations

import codecs
from collections.abc import Callable
from functools import partial

from .._errors import PatchError
from .._model import FilePatch
from .._report import ApplyReport
from .draft import Draft
from .plan import Plan
from .tree import CommitError, Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .draft import Root

# Given a path and its old and new content, None where there is no file. A message is a veto.
Check = Callable[[str, "str | None", "str | None"], "str | None"]


def planned(
    steps: list[list[FilePatch]],
    root: Root,
    strip: int | None,
    mode: str,
    max_fuzz: int,
    overwrite: bool,
    encoding: str,
) -> Plan:
    if strip is not None and strip < 0:
        raise PatchError(f"strip must be 0 or more, not {strip}")
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise PatchError(f"{encoding!r} is not a text encoding") from None
    plan = Plan(Draft(root), mode, max_fuzz, overwrite, codecs.lookup(encoding).name)
    plan.add(steps, strip)
    return plan


def carried_out(
    plan: Plan, format: str, dry_run: bool, is_partial: bool, check: Check | None
) -> ApplyReport:
    draft = plan.draft
    while True:
        plan.drop_failures()
        blocked = [(path, why) for path in draft.changes() if (why := draft.obstacle(path))]
        if not blocked:
            break
        for path, why in blocked:
            plan.refuse(path, PatchError(why))
            del draft.laid[path]
    goes_ahead = is_partial or all(result.ok for result in plan.results)
    if goes_ahead and check is not None:
        goes_ahead = _passes(plan, check)
    if goes_ahead and not dry_run:
        try:
            draft.commit()
        except PatchError as error:
            plan.refuse(error.path if isinstance(error, CommitError) else "", error)
            goes_ahead = False
    if not goes_ahead:
        draft.laid.clear()
        for result in plan.results:
            result.skip()
    return ApplyReport(format, plan.results, partial(_diff, draft, plan.encoding))


def _passes(plan: Plan, check: Check) -> bool:
    def text(entry: Entry | None) -> str | None:
        if entry is None or entry.is_directory:
            return None
        if isinstance(entry.content, str) or plan.encoding == "utf-8":
            return entry.text()
        return entry.content.decode(plan.encoding, "replace")  # it may be a binary file

    passed = True
    for path, new in plan.draft.changes().items():
        old = plan.draft.seen[(new and new.origin) or path]  # a moved file's is at its old path
        if objection := check(path, text(old), text(new)):
            plan.refuse(path, PatchError(f"the check refused it: {objection}"))
            passed = False
    return passed


def _diff(draft: Draft, encoding: str) -> str:
    from .diff import tree_diff

    return tree_diff(draft.seen, draft.changes(), encoding)
