"""Renders the rows of a run: for the terminal, as one HTML page, and as Markdown with plots."""

from __future__ import annotations

import base64
import re
import textwrap
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import jinja2
from tabulate import tabulate

from ..display import one_line, visible
from ..errors import HarnessError
from ..results import Row
from ..text import fill
from . import extent, failures, peers, rules, sections, words
from .run import Run
from .tables import Table

if TYPE_CHECKING:
    from .plots import Plot


class Report:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.run = Run(rows)
        self.title = "Conformance of purepatch" if self.run.is_gate else "Patchers compared"

    def summary(self) -> str:
        run = self.run
        scores = [*sections.scores(run), *sections.policy(run)]
        parts = [_titled(section.title, section.table) for section in scores]
        parts += [words.LEGEND] if scores else []
        for rows, about in ((run.rejected, sections.rejected), (run.unknown, sections.unknown)):
            if rows:
                section = about(run)
                parts.append(_titled(textwrap.fill(section.text, 100), section.table))
        if absent := peers.absent(run.rows):
            parts.append(_titled("absent, and so not run", absent))
        if stuck := peers.never_ran(run.taken):
            parts.append(_titled("crashed on every case", stuck))
        if run.is_gate:
            parts.append(_titled("rules", rules.by_rule(run.rows)))
            parts.append(_titled("counted, and never failed", rules.counted(run.rows)))
            parts += rules.standings(run.rows)
        if not parts:
            return "No patcher took any of these cases."
        return visible("\n\n".join([textwrap.fill(extent.describe(run.rows), 100), *parts]))

    def write(self, directory: Path) -> Path:
        """index.html, which stands alone, and report.md with its plots."""
        self._write_markdown(directory, "report.md")
        page = self._render("page.html", failures=failures.packed(self.run.rows, self.run.families))
        return _save(directory / "index.html", page)

    def publish(self, directory: Path) -> Path:
        """README.md, which a code host shows for the directory, and its plots."""
        readme = directory / "README.md"
        if readme.exists() and not readme.read_bytes().startswith(f"# {self.title}".encode()):
            raise HarnessError(f"{readme} is not an earlier report: publish to another directory")
        return self._write_markdown(directory, readme.name)

    def refresh_headline(self, readme: Path) -> None:
        run = self.run
        if not (table := run.boards and peers.headline(run.boards, run.subjects[0])):
            raise HarnessError("a headline needs two patchers that took the same scored cases")
        caption = f"{words.HEADLINE.format(subject=run.subjects[0])} {extent.describe(run.rows)}"
        caption = textwrap.fill(_markdown_text(caption), 100)
        fill(readme, "comparison", f"{_markdown_table(table)}\n\n{caption}")

    def _write_markdown(self, directory: Path, name: str) -> Path:
        directory.mkdir(parents=True, exist_ok=True)
        for plot_name, plot in self._plots.items():
            _save(directory / f"{plot_name}.png", plot.png)
        return _save(directory / name, self._render("report.md"))

    @cached_property
    def _sections(self) -> list[sections.Section]:
        return sections.of(self.run)

    @cached_property
    def _plots(self) -> dict[str, Plot]:
        from . import plots  # matplotlib is slow to import, and only a page needs it

        run, drawn = self.run, {}
        for section in self._sections:
            if section.plot == "latency":
                drawn[section.plot] = plots.latency(run.taken, run.subjects)
            elif section.plot:
                drawn[section.plot] = plots.made_and_wrong(run.boards[section.title], run.subjects)
        return drawn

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
            markdown_table=lambda table: _markdown_table(_explained(table, self.run.families)),
        )
        text = environment.get_template(template).render(
            title=self.title,
            run=self.run,
            extent=extent.describe(self.run.rows),
            commands=extent.commands(self.run.rows),
            introduction=sections.introduction(self.run),
            install=words.INSTALL,
            sections=self._sections,
            plots=self._plots,
            **values,
        )
        return text.encode(errors="backslashreplace")


def _link(filters: Mapping[str, str]) -> str:
    return "#failures?" + urlencode({name: one_line(value) for name, value in filters.items()})


def _titled(title: str, table: Table | None) -> str:
    """For the terminal, which has no room for a column of prose."""
    lines = [
        {name: one_line(str(cell)) for name, cell in line.items() if name != "meaning"}
        for line in table or []
    ]
    return f"{title}\n{tabulate(lines, 'keys', disable_numparse=True)}"


def _explained(table: Table, families: Mapping[str, str]) -> Table:
    """With each family's sentence after its name."""
    return [
        line | {"family": f"{name}: {families[name]}"} if name in families else line
        for line in table
        for name in [str(line.get("family"))]
    ]


def _markdown_text(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(str(text)))


def _markdown_table(table: Table) -> str:
    lines = [[_markdown_text(cell).strip() for cell in line.values()] for line in table]
    header = [_markdown_text(name).strip() for name in table[0]]
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])


def _save(path: Path, data: bytes) -> Path:
    path.write_bytes(data)
    return path
