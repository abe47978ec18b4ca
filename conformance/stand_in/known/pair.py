"""What both commands made of one trial."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import takewhile
from posixpath import basename, normpath

from ..trial import Command, Result, Trial, run

_BACKUP = r"(\.orig|\.old|\.bak|\.fix|-orig|~)$|(^|/)(\.?old\b|_|\.pc\b|x\b)"
_QUIETER = r"-s|--quiet|--silent|--quoting-style=.*"
_ENTRY = r"(?m)^(?:patch|check)ing (?:file|symbolic link) (.+?)(?: \((\w+) (?:\w+ )?from (.+)\))?$"


@cache
def is_2_8(reference: Command) -> bool:
    """Or a later release."""
    return b"GNU patch 2.7" not in run(reference, Trial("version", {}, b"", ("-v",))).stdout


@dataclass(frozen=True)
class Pair:
    trial: Trial
    gnu: Result
    ours: Result
    reference: Command  # GNU patch, for asking again

    @property
    def is_2_8(self) -> bool:
        return is_2_8(self.reference)

    @cached_property
    def changed(self) -> set[str]:
        """The paths at which the two trees differ."""
        gnu, ours = self.gnu.tree, self.ours.tree
        return {name for name in {*gnu, *ours} if gnu.get(name) != ours.get(name)}

    @cached_property
    def story(self) -> str:
        """GNU patch's own account of the trial, with `--verbose`."""
        flags = list(takewhile("--".__ne__, self.trial.argv))
        kept = [word for word in flags if not re.fullmatch(_QUIETER, word)]
        argv = ("--verbose", "--quoting-style=literal", *kept, *self.trial.argv[len(flags) :])
        return run(self.reference, replace(self.trial, argv=argv)).said.decode(errors="replace")

    @cached_property
    def entries(self) -> list[tuple[str, str, str]]:
        """By that account: each file written, how it was made from another, and that other."""
        return re.findall(_ENTRY, self.story)

    @cached_property
    def visits(self) -> Counter[str]:
        """For each file, how often it is patched, or read to make another."""
        visits = Counter[str]()
        for name, how, source in self.entries:
            is_onto_itself = how == "already"  # renamed
            visits.update(map(normpath, filter(None, (name, name if is_onto_itself else source))))
        return visits

    @cached_property
    def may_remove_late(self) -> bool:
        """Whether, among several entries, one removes a file that is missing or is another's."""
        is_odd = "which does not exist!" in self.story or len(self.visits) < self.visits.total()
        return is_odd and self.visits.total() > 1

    def backed_up(self, path: str) -> list[str]:
        """The files of which `path` may be the backup."""
        is_backup = re.search(_BACKUP, path) and path not in self.visits
        return [name for name in self.visits if is_backup and basename(name) in basename(path)]
