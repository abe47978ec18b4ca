"""Renders the rows of a run: for the terminal, as one HTML page, and as Markdown with plots."""

from __future__ import annotations

import base64
import gzip
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jinja2
import pandas as pd
from tabulate import tabulate

from ..display import visible
from ..errors import HarnessError
from ..gate import breaches
from ..patchers.builtin import OURS
from ..results import FAILURES, Row
from . import plots, tables

_HEADLINE = re.compile(rb"(<!-- comparison -->).*?(<!-- /comparison -->)", re.DOTALL)


@dataclass(frozen=True)
class Section:
    """Part of the report. The page and the Markdown show the same sections."""

    title: str
    text: str = ""
    table: pd.DataFrame | None = None
    plot: str = ""
    level: int = 2


class Report:
    def __init__(self, rows: Sequence[Row]) -> None:
        if len(hashes := {row["corpus"] for row in rows}) > 1:
            listed = ", ".join(sorted(found[:19] for found in hashes))
            raise HarnessError(f"results from different corpora cannot share a report: {listed}")
        self.rows = rows
        self.checks = tables.checks(rows)
        self.is_gate = not self.checks.empty
        runs = tables.frame(rows)
        self.policy, self.runs = runs[runs["basis"] == "policy"], runs[runs["basis"] != "policy"]
        self.timed = runs.dropna(subset="ms")
        self.boards = tables.leaderboards(self.runs)
        self.heat_maps = {
            f"families-{name}": tables.scores(
                self.runs[self.runs["format"] == name], ["family", "patcher"]
            )
            for name in self.boards
        }

    def summary(self) -> str:
        parts = [(name, tables.board(board)) for name, board in self.boards.items()]
        if not self.policy.empty:
            parts.append(("policy cases, scored apart", self._policy_board()))
        listed = tables.patchers(self.rows)
        if not (absent := listed[listed["runs"] == "absent"]).empty:
            parts.append(
                ("absent", absent[["patcher", "called as"]].set_axis(["patcher", "why"], axis=1))
            )
        if not (stuck := tables.never_ran(self.rows)).empty:
            parts.append(("crashed on every case", stuck))
        if self.is_gate:
            parts.append(("rules", tables.rules(self.checks).drop(columns="meaning")))
            parts.append(("exceptions", tables.exceptions(self.checks).drop(columns="meaning")))
        text = "\n\n".join(f"{title}\n{_tabulate(table, 'simple')}" for title, table in parts)
        return visible(text) or "No patcher took any of these cases."

    def write(self, directory: Path) -> Path:
        """index.html, which stands alone, and report.md with its plots."""
        self._write_markdown(directory, "report.md")
        page = _template("page.html").render(
            report=self,
            images={name: base64.b64encode(png).decode() for name, png in self.plots.items()},
            heat={
                name: {(cell["family"], cell["patcher"]): cell for cell in cells.to_dict("records")}
                for name, cells in self.heat_maps.items()
            },
            failures=self._failures(),
        )
        return _save(directory / "index.html", page.encode(errors="backslashreplace"))

    def publish(self, directory: Path) -> Path:
        """README.md, which a code host shows for the directory, and its plots."""
        readme = directory / "README.md"
        if readme.exists() and not readme.read_bytes().startswith(f"# {self.title}".encode()):
            raise HarnessError(f"{readme} is not an earlier report: publish to another directory")
        return self._write_markdown(directory, readme.name)

    def _write_markdown(self, directory: Path, name: str) -> Path:
        directory.mkdir(parents=True, exist_ok=True)
        drawn = dict(self.plots)
        if not self.is_gate:  # the page has its own, as tables
            drawn |= {plot: plots.heat_map(cells) for plot, cells in self.heat_maps.items()}
        for plot, png in drawn.items():
            _save(directory / f"{plot}.png", png)
        text = _template("report.md").render(report=self, drawn=drawn)
        return _save(directory / name, text.encode(errors="backslashreplace"))

    def refresh_headline(self, readme: Path) -> None:
        if not self.boards:
            raise HarnessError("these results have no scored case to put in a headline")
        table = _markdown_table(tables.headline(self.runs)).encode()
        text, count = _HEADLINE.subn(
            lambda found: b"%b\n\n%b\n\n%b" % (found[1], table, found[2]), readme.read_bytes()
        )
        if not count:
            raise HarnessError(f"{readme} has no <!-- comparison --> and <!-- /comparison -->")
        readme.write_bytes(text)

    @property
    def title(self) -> str:
        return "Conformance of purepatch" if self.is_gate else "Patchers compared"

    @cached_property
    def introduction(self) -> list[str]:
        first, cases = self.rows[0], len({row["case"] for row in self.rows})
        machines = "; ".join(sorted({row["machine"] for row in self.rows}))
        text = [
            f"{cases:,} cases from {first['corpus_name']} (hash {first['corpus']}). "
            f"Run by harness {first['harness']} on {machines}."
        ]
        if first["corpus_name"].startswith(("the purepatch corpus", "the scenarios")):
            text.append(
                "These cases are purepatch's own, and generated: known edits, damaged in the ways "
                "that purepatch was built to handle, with a few model-written ones. The shares "
                "reflect that mix, not how often each fault occurs in the field, and many "
                "families hold input that a peer never claimed to take."
            )
        text.append(
            "Right is the expected bytes, or a refusal where one is required or allowed. Wrong is "
            "a claim of success with any other result. Partial is a failure that wrote something. "
            "Shares are of the cases that a patcher takes."
        )
        return text

    @cached_property
    def plots(self) -> dict[str, bytes]:
        drawn = {}
        if self.boards and not self.is_gate:
            drawn["right-vs-wrong"] = plots.right_against_wrong(self.boards)
        if not self.timed.empty:
            drawn["latency"] = plots.latency(self.timed)
        return drawn

    @cached_property
    def sections(self) -> list[Section]:
        sections = self._gate_sections() if self.is_gate else []
        sections.append(
            Section("Leaderboards", "Policy cases are left out.", plot="right-vs-wrong")
        )
        sections += [
            Section(name, table=tables.board(b), level=3) for name, b in self.boards.items()
        ]
        if OURS in set(self.runs["patcher"]) and self.runs["patcher"].nunique() > 1:
            sections += self._peer_sections()
        about = "The percentage right and, in red after it, the percentage wrong."
        sections.append(Section("By family", about, plot="families"))
        sections += [Section(name, plot=f"families-{name}", level=3) for name in self.boards]
        if not self.policy.empty:
            about = (
                "Here the answer is purepatch's own policy, such as refusing to add a file over "
                "another. A tool that documents otherwise is not at fault, so these cases count "
                "in no score above."
            )
            sections.append(Section("Policy cases", about, self._policy_board()))
        about = (
            "One application a case, reading and writing its files included. A spawned tool is "
            "timed from its start to its exit; a library is timed in its own process, once loaded."
        )
        sections.append(Section("Latency", about, plot="latency"))
        return [*sections, Section("Patchers", table=tables.patchers(self.rows))]

    def _policy_board(self) -> pd.DataFrame:
        table = tables.scores(self.policy, ["patcher"])
        return table[["patcher", "cases"]].assign(
            **{
                "as purepatch's policy": table["right"],
                "otherwise": table["cases"] - table["right"],
            }
        )

    def _gate_sections(self) -> list[Section]:
        broken = len(breaches(self.rows))
        verdict = f"The gate FAILED, with {broken} breaches." if broken else "The gate passed."
        return [
            Section("Rules", verdict, tables.rules(self.checks)),
            Section("Exceptions", table=tables.exceptions(self.checks), level=3),
            Section(
                "Agreement by family", "Held, of checked.", tables.agreement(self.checks), level=3
            ),
        ]

    def _peer_sections(self) -> list[Section]:
        accurate = (
            "Every family with a case on which a peer was right and purepatch was not, or on which "
            "purepatch was wrong and the peer was not."
        )
        fast = (
            "Every peer with a lower median, over the cases that both it and purepatch got right."
        )
        failed = (
            "The last column counts the wrong results that GNU patch writes too. Fuzz can misplace "
            "a well-formed hunk where nothing in the file tells the wrong place from drift and rot."
        )
        return [
            Section("Where purepatch fails", failed, tables.our_failures(self.runs)),
            Section("Where a peer beats purepatch"),
            Section("On results", accurate, tables.more_accurate_peers(self.runs), level=3),
            Section("On time", fast, tables.faster_peers(self.runs), level=3),
        ]

    def _failures(self) -> str:
        """What the page shows of each failure, compressed: most of it repeats."""
        places: dict[str, int] = {}

        def place(text: object) -> int:
            return places.setdefault(str(text), len(places))

        cases = {}
        for row in self.rows:
            if shown := row.get("shown"):
                parts = [("Case", shown["about"]), ("Input", shown["input"])]
                parts += [("Expected", shown["expected"])]
                parts += [(f"Before: {name}", text) for name, text in shown["before"].items()]
                cases[row["case"]] = [(title, place(text)) for title, text in parts]
        fields = ("case", "family", "patcher", "outcome", "basis", "actual", "mismatch", "message")
        failures = [
            [place(row.get(name, "")) for name in fields]
            for row in self.rows
            if row["outcome"] in FAILURES
        ]
        data = {
            "fields": fields,
            "failures": failures,
            "cases": [*cases.items()],
            "texts": [*places],
        }
        return base64.b64encode(gzip.compress(json.dumps(data).encode(), 6, mtime=0)).decode()


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(markdown=_markdown_text, markdown_table=_markdown_table)
    return environment.get_template(name)


def _markdown_text(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", visible(str(text)).replace("\n", " "))


def _markdown_table(table: pd.DataFrame) -> str:
    return _tabulate(table.map(_markdown_text), "github")


def _tabulate(table: pd.DataFrame, style: str) -> str:
    return tabulate(table.to_numpy().tolist(), list(table.columns), style, disable_numparse=True)


def _save(path: Path, data: bytes) -> Path:
    path.write_bytes(data)
    return path
