"""Looks at every step of a dead writer's journal, before any is touched. Writes nothing."""

from __future__ import annotations

import os

from .._tree.node import same
from .ending import Ending
from .journal import ADD, ASIDE, FINISHED, IN_PLACE, MKDIR, REMOVE, STAGING, Step
from .reading import Stamp, as_in_a_patch, is_directory, stamp


def changed_since(ending: Ending) -> list[str]:
    """The paths that are not exactly as the writer, or a recovery that was killed, left them."""
    journal = ending.journal
    if journal.phase == STAGING:  # ending it removes only temporary files
        return []
    steps = journal.steps
    if journal.phase == FINISHED:  # ending it removes only the backups
        backups = ((step, stamp(ending.status(step.old))) for step in steps)
        return [step.path for step, now in backups if now not in ((), step.backup_stamp)]
    # Where a file and a directory, or two spellings, change places, one path has two steps.
    made = {step.path for step in steps if step.action == MKDIR}
    known = {each for step in steps for each in (step.old_stamp, step.new_stamp)}
    paths = {step.path for step in steps}
    changed = []
    for step in steps:
        status = ending.status(step.path)
        is_ours = stamp(status) in known or status is None
        if step.path in made and is_directory(status):
            names = map(as_in_a_patch, os.listdir(ending.full(step.path)))
            is_ours = all(f"{step.path}/{name}" in paths for name in names)
        if not _is_as_left(ending, step, stamp(status), is_ours):
            changed.append(step.path)
    return list(dict.fromkeys(changed))


def _is_as_left(ending: Ending, step: Step, here: Stamp, is_empty_or_ours: bool) -> bool:
    old, new = stamp(ending.status(step.old)), stamp(ending.status(step.new))
    if step.action == MKDIR:
        return is_empty_or_ours
    if step.action == ADD:
        return (here, new) == (step.new_stamp, ()) or (new == step.new_stamp and is_empty_or_ours)
    if step.action == REMOVE:
        return (here, old) == (step.old_stamp, ()) or (old == step.old_stamp and is_empty_or_ours)
    if step.way == IN_PLACE:
        are_staged = (old, new) == (step.backup_stamp, step.new_stamp)
        return are_staged and here[:1] == step.old_stamp[:1] and ending.is_from_overwriting(step)
    waiting = step.old_stamp, () if step.way == ASIDE else step.backup_stamp, step.new_stamp
    made = step.new_stamp, step.backup_stamp, ()
    undone = step.backup_stamp, (), ()
    moved_aside = (), step.old_stamp, step.new_stamp
    found = here, old, new
    return found in (waiting, made, undone) or (step.way == ASIDE and found == moved_aside)


def is_complete(ending: Ending) -> bool:
    """Whether every step has been made, by the writer or by someone who redid the rest."""
    return all(_is_made(ending, step) for step in ending.journal.steps)


def _is_made(ending: Ending, step: Step) -> bool:
    here = ending.status(step.path)
    if step.action == MKDIR:
        return True  # the step that puts a file in it decides
    if step.action == REMOVE:
        return here is None or (ending.status(step.old) is not None and not _is_back(ending, step))
    if here is None or stamp(here) in (step.old_stamp, step.backup_stamp):
        return False
    if ending.status(step.new):
        return same(ending.entry(step.path), ending.entry(step.new))
    if step.action == ADD or ending.is_as_put(step):
        return True
    return ending.status(step.old) is not None and not _is_back(ending, step)  # and edited since


def _is_back(ending: Ending, step: Step) -> bool:
    """Whether someone has restored the old file. One that only changed its spelling is not that."""
    if not same(ending.entry(step.path), ending.entry(step.old)):
        return False
    here = stamp(ending.status(step.path))
    return not any(each.action == ADD and each.new_stamp == here for each in ending.journal.steps)
