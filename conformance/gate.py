"""The rules that purepatch must keep. Each is recorded, held or not, on the row it is about."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from .case import Case
from .display import changes
from .judge import Attempt, attempt
from .patchers.base import Patcher
from .patchers.builtin import GIT, GNU, OURS, OURS_GNU_MODE
from .results import Row, fuzz_used, rows_for
from .scenarios import FAMILIES

PANEL = (OURS, OURS_GNU_MODE, GNU, GIT)
SOLVES_PERCENT, LOOK_ALIKES_PERCENT = 99, 85

RULES = {
    "clean": "purepatch, GNU patch and git apply all give the intended result",
    "gnu-forwards": 'mode="gnu" has GNU patch\'s bytes, refusals, offsets and fuzz',
    "gnu-backwards": "the same, with the patch applied the other way",
    "keeps-up": "the default mode is right wherever GNU patch is right without fuzz",
    "solves": f"at least {SOLVES_PERCENT}% of each solvable family is right",
    "look-alikes": f"at least {LOOK_ALIKES_PERCENT}% of the solvable look-alike edits are made",
    "real-drift": "on real drift, the default mode is right at least as often as GNU patch",
    "never-wrong": "the default mode never claims success with other bytes",
    "open-place": "where the text leaves the place open, it takes the expected one or refuses",
    "field": "every field case is right",
    "says": "a refusal uses one of the words that the case lists for its cause",
    "as-git": "git's format gives the intended result, and git apply's",
    "sound": "purepatch never crashes, hangs, or writes and then fails",
    "still-fails": "a known failure fails until it is taken off the list",
}
# A check's result is one of these three, or the name of an exception. A miss is a breach only
# where there are too many, which verdict.py decides.
HELD, BROKEN, MISSED = "held", "broken", "missed"
EXCEPTIONS = {
    "fuzz-refused": "the default mode refused a hunk that GNU patch's fuzz placed as intended",
    "git-format": 'a use of git\'s format on which mode="gnu" gives the intended result or '
    "refusal, and GNU patch does not apply it as intended",
}

_GITS = re.compile(rb"(?m)^(GIT binary patch|Binary files .* differ|copy from .*)\r?$")
_PATCHING = re.compile(r"(?m)^patching file (.*)")


def kind_of(case: Case) -> str:
    """Which rules apply. A family of someone else's is held to those for damaged edits."""
    if case.family in FAMILIES:
        return FAMILIES[case.family].gate
    return "refuse" if case.after is None else "solvable"


def examine(case: Case, patchers: Sequence[Patcher], timeout: float) -> list[Row]:
    """Run one case through as much of the panel as its rules need, and check them."""
    panel, kind = dict(zip(PANEL, patchers, strict=True)), kind_of(case)
    names = [OURS]
    if case.format == "unified":
        names += [OURS_GNU_MODE, GNU]
    if kind in ("clean", "git"):
        names += [GIT]
    done = {name: attempt(case, panel[name], timeout) for name in names}
    rows = dict(zip(names, rows_for(case, [(panel[n], done[n]) for n in names]), strict=True))

    def record(name: str, rule: str, result: str, why: str = "") -> None:
        rows[name].setdefault("checks", {})[rule] = result
        if why and result != HELD:
            rows[name].setdefault("why", {})[rule] = why

    for rule, result in _default_mode(case, kind, done).items():
        record(OURS, rule, result)
    if case.says and done[OURS].reply.status == "refused":
        said = done[OURS].reply.message
        named = any(word.casefold() in said.casefold() for word in case.says)
        why = f"the refusal says none of {', '.join(map(repr, case.says))}:\n{said[:1000]}"
        record(OURS, "says", _held(named), why)
    if kind == "clean":
        for name in (GNU, GIT):
            if done[name].outcome != "right":
                record(OURS, "clean", BROKEN, f"{name} is {done[name].outcome}")
    if GNU in done:
        back = replace(case, reverse=not case.reverse)
        if case.after is not None:
            back = replace(back, before=case.after, after=case.before)
        undone = {name: attempt(back, panel[name], timeout) for name in (OURS_GNU_MODE, GNU)}
        for asked, attempts in ((case, done), (back, undone)):
            rule = "gnu-backwards" if asked.reverse else "gnu-forwards"
            pair = attempts[OURS_GNU_MODE], attempts[GNU]
            why = _departure(asked, *pair)
            result = (_excuse(asked, *pair) or BROKEN) if why else HELD
            record(OURS_GNU_MODE, rule, result, why)
    return list(rows.values())


def _default_mode(case: Case, kind: str, done: dict[str, Attempt]) -> dict[str, str]:
    ours, gnu = done[OURS], done.get(GNU)
    right = ours.outcome == "right"
    checks = {"sound": _held(ours.outcome in ("right", "refused", "wrong", "unjudged"))}
    if kind in ("clean", "field"):
        checks[kind] = _held(right)
    elif kind == "git":
        checks["as-git"] = _held(right and (case.basis == "policy" or _alike(ours, done[GIT])))
    elif kind == "adversarial" and case.may_refuse:
        checks["open-place"] = _held(ours.outcome != "wrong")
    elif kind != "misleading":  # which has no right answer, and is there for mode="gnu"
        checks["never-wrong"] = _held(ours.outcome != "wrong")

    if kind == "drift" and gnu and gnu.outcome == "right":
        declined = ours.outcome == "refused" and fuzz_used(gnu.reply)
        checks["keeps-up"] = "fuzz-refused" if declined else _held(right)
    if kind == "solvable":
        checks["solves"] = HELD if right else MISSED
    if kind == "look-alike" and case.expects == "apply":
        checks["look-alikes"] = HELD if right else MISSED
    if kind == "history-drift":
        checks["real-drift"] = HELD if right else MISSED
    return checks


def _held(condition: bool) -> str:
    return HELD if condition else BROKEN


def _alike(one: Attempt, other: Attempt) -> bool:
    return one.reply.status == other.reply.status and (not one.applied or one.tree == other.tree)


def _departure(case: Case, ours: Attempt, gnu: Attempt) -> str:
    """How mode="gnu" departs from GNU patch, if it does. It alone writes all or nothing."""
    if ours.reply.status not in ("applied", "refused") or ours.reply.status != gnu.reply.status:
        how = f"purepatch {ours.reply.status}, GNU patch {gnu.reply.status}"
    elif ours.applied and ours.tree != gnu.tree:
        how = f"other bytes; from GNU patch's to ours:\n{changes(gnu.tree, ours.tree, 2000)}"
    elif not ours.applied and ours.tree != case.before:
        how = "purepatch refused, but wrote"
    elif not _same_places(ours, gnu) and not _gave_up(ours, gnu):
        how = f"(offset, fuzz) is {list(ours.reply.hunks)}, not GNU patch's {list(gnu.reply.hunks)}"
    else:
        return ""
    return f"{how}\npurepatch: {ours.reply.message[:1000]}\nGNU patch: {gnu.reply.message[:2000]}"


def _same_places(ours: Attempt, gnu: Attempt) -> bool:
    """purepatch reports by file, so in another order if the patch comes back to a file."""
    files = _PATCHING.findall(gnu.reply.message)
    if len(set(files)) < len(files):
        return Counter(ours.reply.hunks) == Counter(gnu.reply.hunks)
    return ours.reply.hunks == gnu.reply.hunks


def _gave_up(ours: Attempt, gnu: Attempt) -> bool:
    """Both found the patch malformed. GNU patch reads as it goes, so has placed some hunks."""
    return not ours.reply.hunks and "****" in gnu.reply.message and not gnu.applied


def _excuse(case: Case, ours: Attempt, gnu: Attempt) -> str | None:
    """The mode chooses how hunks are placed. Renames, links and the like are git's to define."""
    is_gits = kind_of(case) == "git" or case.family.startswith("git-") or _GITS.search(case.patch)
    gnu_copes = gnu.applied and gnu.outcome == "right"
    return "git-format" if is_gits and ours.outcome == "right" and not gnu_copes else None
