"""The policy: which evidence beats which. The rules apply in the order of this table.

docs/matching.md says what each one means. Each has a corpus case that fails without it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from . import context, evidence

# What a rule does. Its test is given the search, and then what is said here.
TAKES = "takes"  # nothing more. An exact match that it returns is the place
SETS_ASIDE = "sets aside"  # a partial match. If it objects, that is only a look-alike
PREFERS = "prefers"  # the candidates that are left. Those that it returns stay, if there are any
HEEDS = "heeds"  # the best place and another. If it objects, the hunk is refused
REFUSES = "refuses"  # the best place. The same
ACCOUNTS = "accounts"  # the best place, if it is partial. The same


class Rule(NamedTuple):
    name: str
    does: str
    test: Callable[..., Any]
    spares_git: bool = False  # whose context is true history, and no picture of the result


RULES = (
    Rule("exact-as-stated", TAKES, evidence.exact_as_stated),
    Rule("next-exact", TAKES, evidence.next_exact),
    Rule("only-exact", TAKES, evidence.only_exact),
    Rule("unprefixed-line", SETS_ASIDE, context.unprefixed_line),
    Rule("lost-name", SETS_ASIDE, context.lost_name),
    Rule("skips-to-twin", SETS_ASIDE, context.skips_to_twin),
    Rule("insertion-adrift", SETS_ASIDE, context.insertion_adrift),
    Rule("too-little-context", SETS_ASIDE, context.too_little_context),
    Rule("shifted-in-git", SETS_ASIDE, context.shifted_in_git),
    Rule("outclassed", SETS_ASIDE, context.outclassed),
    Rule("at-stated-line", PREFERS, evidence.at_stated_line),
    Rule("under-heading", PREFERS, evidence.under_heading),
    Rule("in-order", PREFERS, evidence.in_order),
    Rule("least-forgiven", PREFERS, evidence.least_forgiven),
    Rule("next-in-turn", PREFERS, evidence.next_in_turn),
    Rule("nearest", PREFERS, evidence.nearest),
    Rule("rival-fits-better", HEEDS, evidence.fits_better),
    Rule("rival-is-exact", HEEDS, evidence.is_exact),
    Rule("rival-is-one-off", HEEDS, evidence.is_one_off),
    Rule("rival-has-heading", HEEDS, evidence.has_heading),
    Rule("rival-is-nearer", HEEDS, evidence.is_nearer),
    Rule("outside-heading", REFUSES, evidence.outside_heading),
    Rule("heading-is-gone", REFUSES, evidence.heading_is_gone, spares_git=True),
    Rule("blanks-at-insertion", REFUSES, evidence.blanks_at_insertion),
    Rule("out-of-order", REFUSES, evidence.out_of_order),
    Rule("between-changes", ACCOUNTS, context.between_changes, spares_git=True),
    Rule("equals-removed", ACCOUNTS, context.equals_removed, spares_git=True),
    Rule("touches-insertion", ACCOUNTS, context.touches_insertion, spares_git=True),
    Rule("mends-neighbour", ACCOUNTS, context.mends_neighbour, spares_git=True),
    Rule("uses-new-word", ACCOUNTS, context.uses_new_word, spares_git=True),
    Rule("skips-beside-change", ACCOUNTS, context.skips_beside_change, spares_git=True),
    Rule("lost-side", ACCOUNTS, context.lost_side, spares_git=True),
    Rule("lost-first-line", ACCOUNTS, context.lost_first_line, spares_git=True),
)


@cache
def those_that(does: str, is_from_git: bool) -> list[Rule]:
    return [rule for rule in RULES if rule.does == does and not (rule.spares_git and is_from_git)]
