"""Takes a patch from plan to commit to report."""

from __future__ import annotations

from functools import partial

from .._errors import PatchError
from .._options import Check
from .._report import ApplyReport
from .draft import Draft
from .plan import Plan
from .tree import CommitError, Entry


def carried_out(plan: Plan, format: str) -> ApplyReport:
    draft, options = plan.draft, plan.options
    while True:
        plan.drop_failures()
        blocked = [(path, why) for path in draft.changes() if (why := draft.obstacle(path))]
        if not blocked:
            break
        for path, why in blocked:
            plan.refuse(path, PatchError(why))
            del draft.laid[path]
    goes_ahead = bool(options.partial) or all(result.ok for result in plan.results)
    if goes_ahead and options.check is not None:
        goes_ahead = _passes(plan, options.check)
    if goes_ahead and not options.dry_run:
        try:
            draft.commit(options.durable)
        except PatchError as error:
            plan.refuse(error.path if isinstance(error, CommitError) else "", error)
            goes_ahead = False
    if not goes_ahead:
        draft.laid.clear()
        for result in plan.results:
            result.skip()
    for result in plan.results:
        result.conclude()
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
