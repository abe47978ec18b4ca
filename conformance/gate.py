"""The rules that purepatch must keep. Each is recorded, held or not, on the row it is about."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .case import Case
from .display import changes
from .judge import Attempt, attempt
from .misplacement import looks_like_rot
from .patchers.base import Patcher
from .patchers.builtin import GIT, GNU, OURS, OURS_GNU_MODE
from .results import Row, rows_for
from .scenarios import FAMILIES

PANEL = (OURS, OURS_GNU_MODE, GNU, GIT)
REQUIRED_PERCENT = 99

RULES = {
    "clean": "purepatch, GNU patch and git apply all give the intended result",
    "gnu-forwards": 'mode="gnu" has GNU patch\'s bytes, refusals, offsets and fuzz',
    "gnu-backwards": "the same, with the patch applied the other way",
    "keeps-up": "the default mode is right wherever GNU patch is",
    "solves": f"at least {REQUIRED_PERCENT}% of each solvable family is right",
    "never-wrong": "the default mode never claims success with other bytes",
    "field": "every field case is right",
    "as-git": "git's format gives the intended result, and git apply's",
    "sound": "purepatch never crashes, hangs, or writes and then fails",
    "open-place": "where the text leaves the place open, the default mode takes GNU patch's or "
    "refuses (reported, never failed)",
    "git-as-gnu": "git apply does as GNU patch does (reported, never failed)",
}
# A check's result is one of these three, or the name of an exception.
HELD, BROKEN, MISSED = "held", "broken", "missed"
EXCEPTIONS = {
    "fuzz-misplaces": "a well-formed hunk that GNU patch's fuzz misplaces to the same bytes, "
    "where a line that is not blank holds it and no other place matches more of its lines",
    "git-format": 'a use of git\'s format on which mode="gnu" gives the intended result or '
    "refusal, and GNU patch does not apply it as intended",
}

_BINARY = re.compile(rb"^(GIT binary patch|Binary files .* differ)\r?$", re.MULTILINE)


@dataclass(frozen=True)
class Breach:
    rule: str
    case: str
    family: str
    patcher: str
    why: str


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
    if kind in ("clean", "drift", "adversarial", "git"):
        names += [GIT]
    done = {name: attempt(case, panel[name], timeout) for name in names}
    rows = dict(zip(names, rows_for(case, [(panel[n], done[n]) for n in names]), strict=True))

    def record(name: str, rule: str, result: str, why: str = "") -> None:
        rows[name].setdefault("checks", {})[rule] = result
        if why and result != HELD:
            rows[name].setdefault("why", {})[rule] = why

    for rule, result in _default_mode(case, kind, done).items():
        record(OURS, rule, result)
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
        if GIT in done:
            record(GIT, "git-as-gnu", HELD if _alike(done[GIT], done[GNU]) else MISSED)
    return list(rows.values())


def breaches(rows: Sequence[Row]) -> list[Breach]:
    """What fails the run: each broken rule, and each miss in a family that has too many."""
    solved: dict[str, list[bool]] = defaultdict(list)
    for row in rows:
        if result := row.get("checks", {}).get("solves"):
            solved[row["family"]].append(result == HELD)
    short = {name for name, ok in solved.items() if 100 * sum(ok) < REQUIRED_PERCENT * len(ok)}
    return [
        Breach(
            rule,
            row["case"],
            row["family"],
            row["patcher"],
            row.get("why", {}).get(rule, f"{row['patcher']} is {row['outcome']}"),
        )
        for row in rows
        for rule, result in row.get("checks", {}).items()
        if result == BROKEN or (rule == "solves" and result != HELD and row["family"] in short)
    ]


def _default_mode(case: Case, kind: str, done: dict[str, Attempt]) -> dict[str, str]:
    ours, gnu = done[OURS], done.get(GNU)
    right = ours.outcome == "right"
    checks = {"sound": _held(ours.outcome in ("right", "refused", "wrong"))}
    if kind in ("clean", "field"):
        checks[kind] = _held(right)
    if kind == "git":
        checks["as-git"] = _held(right and (case.basis == "policy" or _alike(ours, done[GIT])))
    if kind == "drift" and gnu and gnu.outcome == "right":
        checks["keeps-up"] = _held(right)
    if kind == "solvable":
        checks["solves"] = HELD if right else MISSED
    if kind == "adversarial" and case.basis != "intent":
        checks["open-place"] = MISSED if ours.outcome == "wrong" else HELD
    elif kind in ("drift", "adversarial", "solvable", "refuse"):
        checks["never-wrong"] = _held(ours.outcome != "wrong")
        as_gnu = gnu.reply.hunks if gnu and _alike(ours, gnu) else ()
        if ours.outcome == "wrong" and looks_like_rot(case, as_gnu):
            checks["never-wrong"] = "fuzz-misplaces"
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
    elif ours.reply.hunks != gnu.reply.hunks and not _gave_up(ours, gnu):
        how = f"(offset, fuzz) is {list(ours.reply.hunks)}, not GNU patch's {list(gnu.reply.hunks)}"
    else:
        return ""
    return f"{how}\npurepatch: {ours.reply.message[:1000]}\nGNU patch: {gnu.reply.message[:2000]}"


def _gave_up(ours: Attempt, gnu: Attempt) -> bool:
    """Both found the patch malformed. GNU patch reads as it goes, so has placed some hunks."""
    return not ours.reply.hunks and "****" in gnu.reply.message and not gnu.applied


def _excuse(case: Case, ours: Attempt, gnu: Attempt) -> str | None:
    """The mode chooses how hunks are placed. Renames, links and the like are git's to define."""
    is_gits = kind_of(case) == "git" or case.family.startswith("git-") or _BINARY.search(case.patch)
    gnu_copes = gnu.applied and gnu.outcome == "right"
    return "git-format" if is_gits and ours.outcome == "right" and not gnu_copes else None
