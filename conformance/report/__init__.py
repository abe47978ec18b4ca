"""Renders the rows of a run: for the terminal, as one HTML page, and as Markdown with plots."""

from __future__ import annotations

import base64
import re
import textwrap
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

import jinja2
import pandas as pd
from tabulate import tabulate

from ..display import one_line, visible
from ..errors import HarnessError
from ..results import Row
from . import failures, peers, plots, rules, sections, tables
from .run import Run

_HEADLINE = re.compile(rb"(<!-- comparison -->).*?(<!-- /comparison -->)", re.DOTALL)


class Report:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.run = Run(rows)
        self.title = "Conformance of purepatch" if self.run.is_gate else "Patchers compared"

    def summary(self) -> str:
        run = self.run
        parts = [_titled(name, tables.board(board)) for name, board in run.boards.items()]
        if not run.policy.empty:
            title = "policy cases, on which reasonable tools differ, scored apart"
            parts.append(_titled(title, sections.policy(run).table))
        if parts:
            parts.append(sections.LEGEND)
        for runs, about in ((run.rejected, sections.rejected), (run.unknown, sections.unknown)):
            if not runs.empty:
                section = about(run)
                parts.append(_titled(textwrap.fill(section.text, 100), section.table))
        if not (absent := peers.absent(run.rows)).empty:
            parts.append(_titled("absent, and so not run", absent))
        if not (stuck := peers.never_ran(run.rows)).empty:
            parts.append(_titled("crashed on every case", stuck))
        if run.is_gate:
            parts.append(_titled("rules", rules.by_rule(run.checks).drop(columns="meaning")))
            counted = rules.counted(run.checks).drop(columns="meaning")
            parts += [_titled("counted, and never failed", counted), *rules.standings(run.rows)]
        return visible("\n\n".join(parts)) or "No patcher took any of these cases."

    def write(self, directory: Path) -> Path:
        """index.html, which stands alone, and report.md with its plots."""
        self._write_markdown(directory, "report.md")
        page = self._render(
            "page.html",
            plots=self._plots,
            heat={name: self._heat(cells) for name, cells in self._by_family.items()},
            failures=failures.packed(self.run.rows, self.run.families),
        )
        return _save(directory / "index.html", page)

    def publish(self, directory: Path) -> Path:
        """README.md, which a code host shows for the directory, and its plots."""
        readme = directory / "README.md"
        if readme.exists() and not readme.read_bytes().startswith(f"# {self.title}".encode()):
            raise HarnessError(f"{readme} is not an earlier report: publish to another directory")
        return self._write_markdown(directory, readme.name)

    def refresh_headline(self, readme: Path) -> None:
        if not self.run.boards:
            raise HarnessError("these results have no scored case to put in a headline")
        table = _markdown_table(peers.headline(self.run.boards, self.run.subjects[0])).encode()
        text, count = _HEADLINE.subn(
            lambda found: b"%b\n\n%b\n\n%b" % (found[1], table, found[2]), readme.read_bytes()
        )
        if not count:
            raise HarnessError(f"{readme} has no <!-- comparison --> and <!-- /comparison -->")
        readme.write_bytes(text)

    def _write_markdown(self, directory: Path, name: str) -> Path:
        directory.mkdir(parents=True, exist_ok=True)
        drawn = dict(self._plots)
        if not self.run.is_gate:  # the page has its own, as tables
            drawn |= {plot: plots.heat_map(cells) for plot, cells in self._by_family.items()}
        for plot_name, plot in drawn.items():
            _save(directory / f"{plot_name}.png", plot.png)
        families = pd.DataFrame(self.run.families.items(), columns=["family", "about"])
        return _save(directory / name, self._render("report.md", plots=drawn, families=families))

    @cached_property
    def _sections(self) -> list[sections.Section]:
        return sections.of(self.run)

    @cached_property
    def _by_family(self) -> dict[str, pd.DataFrame]:
        return {f"families-{name}": self.run.by_family(name) for name in self.run.boards}

    @cached_property
    def _plots(self) -> dict[str, plots.Plot]:
        """Only where there is something to compare."""
        run, drawn = self.run, {}
        contested = {name: board for name, board in run.boards.items() if len(board) > 1}
        if contested and not run.is_gate:
            drawn["right-vs-wrong"] = plots.three_shares(contested, run.subjects)
        if any(section.plot == "latency" for section in self._sections):
            drawn["latency"] = plots.latency(run.timed)
        return drawn

    def _heat(self, cells: pd.DataFrame) -> dict[str, object]:
        families: dict[str, dict[str, dict[str, Row]]] = {}
        for cell in tables.records(cells):
            lines = families.setdefault(cell["family"], {})
            lines.setdefault(cell["expects"], {})[cell["patcher"]] = cell
        # The subjects come first, where a narrow screen shows them.
        names = sorted(cells["patcher"].unique(), key=lambda name: name not in self.run.subjects)
        return {"patchers": names, "families": families}

    def _render(self, template: str, **values: object) -> bytes:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=jinja2.select_autoescape(["html"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update(
            plain=lambda text: one_line(str(text)),
            base64=lambda data: base64.b64encode(data).decode(),
            link=_link,
            markdown=_markdown_text,
            markdown_table=_markdown_table,
        )
        text = environment.get_template(template).render(
            title=self.title,
            run=self.run,
            introduction=sections.introduction(self.run),
            terms=sections.TERMS,
            sections=self._sections,
            **values,
        )
        return text.encode(errors="backslashreplace")


def _link(filters: dict[str, str]) -> str:
    return "#failures?" + urlencode({name: one_line(value) for name, value in filters.items()})


def _titled(title: str, table: pd.DataFrame | None) -> str:
    return title if table is None else f"{title}\n{_tabulate(tables.as_text(table), 'simple')}"


def _markdown_text(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(str(text)))


def _markdown_table(table: pd.DataFrame) -> str:
    return _tabulate(table.map(_markdown_text).rename(columns=_markdown_text), "github")


def _tabulate(table: pd.DataFrame, style: str) -> str:
    return tabulate(table.to_numpy().tolist(), list(table.columns), style, disable_numparse=True)


def _save(path: Path, data: bytes) -> Path:
    path.write_bytes(data)
    return path
