"""The plots, each as the bytes of a PNG."""

from __future__ import annotations

import io
import math

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, PercentFormatter

from ..patchers.builtin import OURS

_BLUE, _ORANGE, _GREY = "#1f6fb2", "#d9822b", "#555555"
_LABEL_GAP = 0.07  # of a panel's height


def right_against_wrong(boards: dict[str, pd.DataFrame]) -> bytes:
    columns = min(len(boards), 2)
    lines = math.ceil(len(boards) / columns)
    figure = Figure((5.2 * columns, 3.9 * lines), layout="constrained")
    widest = max(0.05, *(board["wrong_share"].max() for board in boards.values()))
    for index, (name, board) in enumerate(boards.items(), 1):
        axes = figure.add_subplot(lines, columns, index)
        axes.set(xlim=(-0.04 * widest, 1.7 * widest), ylim=(-0.04, 1.06), title=name)
        axes.set(xlabel="wrong: claimed success, other bytes", ylabel="right")
        axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= min(1.1 * widest, 1)])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        # Labels stand in a column beside the points, best first, so that none covers another.
        ceiling, below = math.inf, len(board)
        for patcher, wrong, right in board[["patcher", "wrong_share", "right_share"]].to_numpy():
            below -= 1
            ceiling = min(max(right, below * _LABEL_GAP), ceiling - _LABEL_GAP, 1)
            colour = _BLUE if patcher == OURS else _GREY
            axes.plot(wrong, right, "o", color=colour, markersize=8 if patcher == OURS else 5)
            line = {"arrowstyle": "-", "color": "#c4c4c4", "linewidth": 0.7, "relpos": (0, 0.5)}
            axes.annotate(
                patcher,
                (wrong, right),
                (1.15 * widest, ceiling),
                arrowprops=line,
                color=colour,
                va="center",
                weight="bold" if patcher == OURS else "normal",
                zorder=1,
                parse_math=False,
            )
    return _png(figure)


def latency(runs: pd.DataFrame) -> bytes:
    groups = sorted(runs.groupby("patcher"), key=lambda group: -group[1]["ms"].median())
    figure = Figure((8, 1.4 + 0.34 * len(groups)), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    for place, (_, group) in enumerate(groups):
        low, first, median, third, high = group["ms"].quantile([0.01, 0.25, 0.5, 0.75, 0.99])
        colour = _ORANGE if group["spawned"].iloc[0] else _BLUE
        axes.plot([low, high], [place, place], color=colour, linewidth=1)
        axes.barh(place, third - first, 0.6, first, color=colour)
        axes.plot(median, place, "|", color="black", markersize=15)
    axes.set_yticks(range(len(groups)), [str(name) for name, _ in groups], parse_math=False)
    axes.set_xlabel("milliseconds a case: median, quartiles, 1st to 99th percentile")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(FuncFormatter(lambda *_: ""))
    axes.spines[["top", "right"]].set_visible(False)
    keys = [Patch(color=_BLUE, label="in process"), Patch(color=_ORANGE, label="spawned")]
    figure.legend(handles=keys, loc="outside upper right", ncols=2, frameon=False)
    return _png(figure)


def heat_map(cells: pd.DataFrame) -> bytes:
    """The share right, as colour and number; a red number where any result was wrong."""
    families, patchers = list(cells["family"].unique()), list(cells["patcher"].unique())
    shares = cells.pivot(index="family", columns="patcher", values="right_share")
    figure = Figure((3.6 + 0.55 * len(patchers), 2.2 + 0.2 * len(families)), layout="constrained")
    axes = figure.add_subplot(xlabel="% right / % wrong")
    axes.imshow(shares.loc[families, patchers], cmap="Blues", vmin=0, vmax=2.2, aspect="auto")
    for cell in cells.to_dict("records"):
        text = f"{cell['right_percent']}" + (f"/{cell['wrong_percent']}" if cell["wrong"] else "")
        place = patchers.index(cell["patcher"]), families.index(cell["family"])
        colour = "#b3151b" if cell["wrong"] else "black"
        axes.text(*place, text, ha="center", va="center", size=7, color=colour, in_layout=False)
    axes.set_yticks(range(len(families)), families, size=8, parse_math=False)
    axes.set_xticks(range(len(patchers)), patchers, size=8, rotation=90, parse_math=False)
    axes.xaxis.tick_top()
    return _png(figure)


def _png(figure: Figure) -> bytes:
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=110, metadata={"Software": None})
    return out.getvalue()
