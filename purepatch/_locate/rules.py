"""The policy: which evidence beats which. The rules apply in the order of this table.

A rule's docstring says more, and each has a corpus case that fails without it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from . import context, evidence

# What a rule does, and what its test is given after the search.
TAKES = "takes"  # nothing. The exact match that it returns is the place
SETS_ASIDE = "sets aside"  # a partial match. If it objects, that is only a look-alike
PREFERS = "prefers"  # the places that are left. Those that it returns stay, if there are any
HEEDS = "heeds"  # the best place and a rival. If it objects, the hunk is refused
REFUSES = "refuses"  # the best place. The same
ACCOUNTS = "accounts"  # the best place, and each context line that it lacks. The same


class Rule(NamedTuple):
    does: str
    test: Callable[..., Any]
    spares_git: bool = False  # whose context is true history, and no picture of the result

    @property
    def name(self) -> str:
        return self.test.__name__.replace("_", "-")


RULES = (
    # Take an exact match that is
    Rule(TAKES, evidence.exact_as_stated),  # at the stated line,
    Rule(TAKES, evidence.next_exact),  # or the next one, in V4A,
    Rule(TAKES, evidence.only_exact),  # or the only one, with nothing like it nearer.
    # Otherwise list every place, and set aside a partial match that
    Rule(SETS_ASIDE, context.unprefixed_line),  # lacks a line that came with no prefix,
    Rule(SETS_ASIDE, context.lost_name),  # lacks the line that names its place,
    Rule(SETS_ASIDE, context.skips_to_twin),  # skips a line like the one that it removes,
    Rule(SETS_ASIDE, context.insertion_adrift),  # would insert into the middle of something,
    Rule(SETS_ASIDE, context.too_little_context),  # lacks too many lines,
    Rule(SETS_ASIDE, context.shifted_in_git),  # is at another depth than git quoted,
    Rule(SETS_ASIDE, context.outclassed),  # or is poor, beside a whole match.
    # Of several places, keep those that are
    Rule(PREFERS, evidence.at_stated_line),  # at the stated line,
    Rule(PREFERS, evidence.under_heading),  # in the block that the heading names,
    Rule(PREFERS, evidence.in_order),  # between the last hunk and the next,
    Rule(PREFERS, evidence.least_forgiven),  # the most like what was sent,
    Rule(PREFERS, evidence.next_in_turn),  # the first after the last hunk, where order counts,
    Rule(PREFERS, evidence.nearest),  # and by far the nearest to the stated line.
    # One must be left. Refuse it if another place
    Rule(HEEDS, evidence.rival_fits_better),  # has lines that it lacks,
    Rule(HEEDS, evidence.rival_is_exact),  # matches exactly, where its layout differs,
    Rule(HEEDS, evidence.rival_is_one_off),  # is one line from the stated one,
    Rule(HEEDS, evidence.rival_has_heading),  # is under the heading,
    Rule(HEEDS, evidence.rival_is_nearer),  # or is nearer to the stated line;
    # or if it
    Rule(REFUSES, evidence.outside_heading),  # is outside its heading's block,
    Rule(REFUSES, evidence.heading_is_gone, spares_git=True),  # has no such block,
    Rule(REFUSES, evidence.blanks_at_insertion),  # lacks the blank lines that would place it,
    Rule(REFUSES, evidence.out_of_order),  # is partial and out of order,
    Rule(REFUSES, context.skips_beside_change, spares_git=True),  # or skips code at a change;
    # or if it lacks a context line that
    Rule(ACCOUNTS, context.between_changes, spares_git=True),  # lies between changed lines,
    Rule(ACCOUNTS, context.equals_removed, spares_git=True),  # is like a removed line,
    Rule(ACCOUNTS, context.touches_insertion, spares_git=True),  # touches added lines,
    Rule(ACCOUNTS, context.mends_neighbour, spares_git=True),  # differs by its last comma,
    Rule(ACCOUNTS, context.uses_new_word, spares_git=True),  # uses a word that the hunk adds,
    Rule(ACCOUNTS, context.lost_side, spares_git=True),  # is all the context on one side,
    Rule(ACCOUNTS, context.lost_first_line, spares_git=True),  # or is the hunk's first.
)


@cache
def those_that(does: str, is_from_git: bool) -> list[Rule]:
    return [rule for rule in RULES if rule.does == does and not (rule.spares_git and is_from_git)]
