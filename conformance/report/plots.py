"""The plots. Each patcher has a line or a column of its own, named on the axis."""

from __future__ import annotations

import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from ..display import one_line
from . import tables

_BLUE, _ORANGE, _RED = "#1f6fb2", "#d9822b", "#b3151b"
_SHARES = (
    ("solvable edits made", "made", "solvable", _BLUE),
    ("must-refuse refused", "held_back", "must_refuse", "#6b8fae"),
    ("wrong writes", "wrong", "cases", _RED),
)


@dataclass(frozen=True)
class Plot:
    png: bytes
    alt: str  # what it shows, for a reader who cannot see it


def three_shares(boards: Mapping[str, pd.DataFrame], subjects: Collection[str]) -> Plot:
    heights = [len(board) + 0.4 for board in boards.values()]
    figure = Figure((8, 0.3 + 0.24 * sum(heights) + 0.3 * len(boards)), layout="constrained")
    grid = figure.subplots(len(boards), 3, squeeze=False, sharey="row", height_ratios=heights)
    alt = ["Bars of solvable edits made, must-refuse cases refused and wrong writes."]
    for panels, (name, board) in zip(grid, boards.items(), strict=True):
        lines, places = tables.records(board), range(len(board))
        for axes, (title, part, whole, colour) in zip(panels, _SHARES, strict=True):
            bars = axes.barh(places, (board[part] / board[whole]).fillna(0), 0.7, color=colour)
            labels = [_percent(line[part], line[whole]) for line in lines]
            axes.bar_label(bars, labels, padding=3, size=9)
            axes.set(xlim=(0, 1.3), xticks=[], ylim=(len(board) - 0.4, -0.6))
            axes.set_title(title, loc="left", size=10, color=colour)
            axes.tick_params(left=False)
            axes.spines[["top", "right", "bottom"]].set_visible(False)
        panels[0].set_yticks(places, [*map(one_line, board["patcher"])], parse_math=False)
        for label, patcher in zip(panels[0].get_yticklabels(), board["patcher"], strict=True):
            label.set_fontweight("bold" if patcher in subjects else "normal")
        heading = {"ha": "right", "va": "baseline", "weight": "bold", "parse_math": False}
        panels[0].annotate(
            one_line(name), (0, 1), (-7, 6), "axes fraction", "offset points", **heading
        )
        said = [
            f"{line['patcher']} makes {_percent(line['made'], line['solvable'])} "
            f"and is wrong in {_percent(line['wrong'], line['cases'])}"
            for place, line in enumerate(lines)
            if place < 2 or line["patcher"] in subjects
        ]
        alt.append(f"{name}: {'; '.join(said)}.")
    return _plot(figure, " ".join(alt))


def latency(runs: pd.DataFrame) -> Plot:
    groups = sorted(runs.groupby("patcher"), key=lambda group: -group[1]["ms"].median())
    figure = Figure((8, 1.4 + 0.34 * len(groups)), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    for place, (_, group) in enumerate(groups):
        low, first, median, third, high = group["ms"].quantile([0.01, 0.25, 0.5, 0.75, 0.99])
        colour = _ORANGE if group["spawned"].iloc[0] else _BLUE
        axes.plot([low, high], [place, place], color=colour, linewidth=1)
        axes.barh(place, third - first, 0.6, first, color=colour)
        axes.plot(median, place, "|", color="black", markersize=15)
    axes.set_yticks(range(len(groups)), [one_line(str(n)) for n, _ in groups], parse_math=False)
    axes.set_xlabel("milliseconds a case: median, quartiles, 1st to 99th percentile")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(FuncFormatter(lambda *_: ""))
    axes.spines[["top", "right"]].set_visible(False)
    keys = [Patch(color=_BLUE, label="in process"), Patch(color=_ORANGE, label="spawned")]
    figure.legend(handles=keys, loc="outside upper right", ncols=2, frameon=False)
    medians = ", ".join(f"{name} {group['ms'].median():.2f}" for name, group in reversed(groups))
    return _plot(figure, f"The spread of each patcher's time. Medians in milliseconds: {medians}.")


def heat_map(cells: pd.DataFrame) -> Plot:
    """The share right, as colour and number; a red number where any result was wrong."""
    cells = cells.assign(line=cells["family"] + ": " + cells["expects"])
    lines, patchers = list(cells["line"].unique()), list(cells["patcher"].unique())
    shares = cells.pivot(index="line", columns="patcher", values="right_percent")
    figure = Figure((4.2 + 0.55 * len(patchers), 2.2 + 0.2 * len(lines)), layout="constrained")
    axes = figure.add_subplot(xlabel="% right / % wrong; blank where not run")
    axes.imshow(shares.loc[lines, patchers], cmap="Blues", vmin=0, vmax=220, aspect="auto")
    for cell in cells.to_dict("records"):
        text = f"{cell['right_percent']}" + (f"/{cell['wrong_percent']}" if cell["wrong"] else "")
        place = patchers.index(cell["patcher"]), lines.index(cell["line"])
        colour = _RED if cell["wrong"] else "black"
        axes.text(*place, text, ha="center", va="center", size=7, color=colour, in_layout=False)
    axes.set_yticks(range(len(lines)), [*map(one_line, lines)], size=8, parse_math=False)
    names = [*map(one_line, patchers)]
    axes.set_xticks(range(len(patchers)), names, size=8, rotation=90, parse_math=False)
    axes.xaxis.tick_top()
    wrong = cells[cells["wrong"] > 0].groupby("patcher")["family"].nunique()
    counts = ", ".join(f"{name} {wrong.get(name, 0)}" for name in patchers)
    families = cells["family"].nunique()
    alt = f"The share right in each of {families} families. Families with a wrong write: {counts}."
    return _plot(figure, alt)


def _percent(count: int, total: int) -> str:
    return tables.share(count, total).partition(" (")[0]


def _plot(figure: Figure, alt: str) -> Plot:
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=110, metadata={"Software": None})
    return Plot(out.getvalue(), alt)
