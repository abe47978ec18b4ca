"""Small patches that test a reader's and a locator's habits. No result is known beforehand.

The files have few distinct lines, and the patches are bent in the ways that mail and editors do.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

from ..scenarios import tools

_LINES = ("a\n", "b\n", "c\n", "a\n", "\n", "\tt\n", "d  e\n")
_STRAYS = ("\n", "Thanks.\n", "# note\n", "-- \n", "\\ No newline at end of file\n", "+x\n", " a\n")
# What to find in a patch, and what may take its place.
_DAMAGE = (
    (r" +$", ("",)),
    (r"^([-+!<> ]) ", (r"\1", r"\1\t")),
    (r"^ +", ("", "\t")),
    (r"^ *([-+!]?) *\t", (r"\1\t",)),
    (r"\n", ("\r\n", "\r\n", "\n\n", " \n")),
    (r"^--- \d", (r"\n\g<0>",)),
    (r" (\*{4}|-{4})$", ("", " -----")),
    (r"(?<=[-+ ,acd])\d\d?\b(?![-:.])", ("", "0", "1", "x", "-1", "9" * 20, r" \g<0>", r"0\g<0>")),
    (r" @@", ("", "@@", " @", "  @@")),
    (r"^[-+! ](?= )", ("!", " ", "*")),
    (r"^.*\n", ("", r"\g<0>\g<0>")),
    (r"\Z", ("garbage\n", "garbage", "***************\n", "@@ -\n", "1\n", "--- f\n", "\0\n")),
)
_STAMPS = ("", "", "\t2024-05-06 07:08:09.000000000 +0200", "\tMon May  6 07:08:09 2024")


def draw(rng: Random, style: str, name: str = "f", bends: float = 0.35) -> tuple[str, str]:
    """A file, and a patch that is more or less for it. `style` is unified, context or normal."""
    old = _text(rng)
    labels = [f"{side}/{name}{rng.choice(_STAMPS)}" for side in "ab"]
    if style == "unified" and rng.random() < 0.7:
        patch = f"--- {labels[0]}\n+++ {labels[1]}\n{_loose_hunks(rng, old)}"
    else:
        new = _changed(rng, [*old, "z\n"] if rng.random() < 0.2 else old, "nm")
        option = {"unified": f"-U{rng.randrange(4)}", "context": f"-C{rng.randint(1, 3)}"}
        patch = diff(_joined(rng, old), _joined(rng, new), labels, option.get(style, "--normal"))
        patch = f"Index: a/{name}\n" * (style == "normal") + patch
        old = new if rng.random() < 0.15 else old
    while rng.random() < bends:
        patch = _bent(rng, patch)
    if style == "unified" and "\r" not in patch and rng.random() < bends / 9:
        patch = re.sub(r"(?m)^-", "- -", patch)  # forwarded, by RFC 934
    target = _joined(rng, _changed(rng, old, "abc") if rng.random() < 0.6 else old)
    return target.replace("\n", "\r\n") if rng.random() < 0.04 else target, patch


def garbled(rng: Random, patch: str) -> str:
    for _ in range(rng.randint(1, 2)):
        pattern, replacements = rng.choice(_DAMAGE)
        replacement = rng.choice(replacements)
        found = list(re.finditer(pattern, patch, re.M))
        for each in found[::-1] if rng.random() < 0.4 else rng.sample(found, bool(found)):
            patch = patch[: each.start()] + each.expand(replacement) + patch[each.end() :]
    return patch


def diff(old: str, new: str, labels: list[str], option: str) -> str:
    """What the real `diff` prints."""
    with tempfile.TemporaryDirectory() as home:
        for side, text in (("old", old), ("new", new)):
            Path(home, side).write_bytes(text.encode())
        argv = ["diff", option, "--label", labels[0], "--label", labels[1], "old", "new"]
        return tools.run(argv, home, worst=1).decode()


def _text(rng: Random) -> list[str]:
    return rng.choices(_LINES[: rng.randint(2, len(_LINES))], k=rng.choice((0, 1, 3, 8, 14, 20)))


def _joined(rng: Random, lines: list[str]) -> str:
    text = "".join(lines)
    return text[:-1] if rng.random() < 0.12 else text


def _changed(rng: Random, lines: list[str], letters: str) -> list[str]:
    lines = lines[:]
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randrange(3)] = [
            c + "\n" for c in rng.sample(letters, rng.randrange(3))
        ]
    return lines


def _loose_hunks(rng: Random, old: list[str]) -> str:
    """Hunks with uneven context, which may overlap, be out of order or be misnumbered."""
    starts = [rng.randint(0, len(old)) for _ in range(rng.randint(1, 3))]
    hunks = []
    for start in sorted(starts) if rng.random() < 0.8 else starts:
        lead = rng.randrange(4)
        trail = lead if rng.random() < 0.6 else rng.randrange(4)
        change = rng.choice(("+", "-", "-+", "+-", "- +", "++", "--+", "+ +"))
        lines, rest = [], old[start:]
        for sign in " " * lead + change + " " * trail:
            if sign == "+" or rest:
                lines.append(sign + (rng.choice("nma") + "\n" if sign == "+" else rest.pop(0)))
        counts = [sum(line[0] != sign for line in lines) for sign in "+-"]
        if lines and lines[-1][1:] != "\n" and rng.random() < 0.1:
            lines.append("\\ No newline at end of file\n")
        first = max(start + bool(counts[0]) + rng.choice((0, 0, 0, -3, -1, 1, 2, 9)), 0)
        heading = rng.choice(("", " def f():"))
        hunks.append(f"@@ -{first},{counts[0]} +{first},{counts[1]} @@{heading}\n{''.join(lines)}")
    return "".join(hunks)


def _bent(rng: Random, patch: str) -> str:
    def with_stray_line() -> str:
        at = patch.rfind("\n", 0, rng.randint(0, len(patch))) + 1
        return patch[:at] + rng.choice(_STRAYS) + patch[at:]

    def miscounted(found: re.Match[str]) -> str:
        return f",{max(int(found[1]) + rng.choice((-1, 0, 0, 1)), 0)}"

    bends: tuple[Callable[[], str], ...] = (
        lambda: re.sub(r"\r?\n", "\r\n", patch),  # saved with CRLF
        lambda: re.sub(r"(?m)^(?=.)", rng.choice(("  ", "\t", "X")), patch),  # indented
        lambda: f"Subject: a fix\n\nPlease apply.\n\n{patch}\n-- \nA signature\n",
        lambda: patch[: -rng.randint(1, 12)],  # cut off
        with_stray_line,
        lambda: re.sub(r",(\d+)", miscounted, patch),
        lambda: re.sub(r"(?m)^ (?=\t|$)", "", patch),  # context without its space
        lambda: re.sub(r"(?m)^([-+ ]\w?)$", "\\1\r", patch),  # some lines with CRLF
    )
    return rng.choice(bends)()
