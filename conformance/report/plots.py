"""The plots. Each is as narrow as a phone, so that its text is never scaled down."""

from __future__ import annotations

import io
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullFormatter

from ..display import one_line
from ..groups import by
from ..results import Row
from .tally import Tally, share, times

_BLUE, _ORANGE, _RED = "#1f6fb2", "#d9822b", "#b3151b"
_WIDTH, _TEXT = 3.4, 9  # inches, and points
_LONGEST_NAME = 20


@dataclass(frozen=True)
class Plot:
    png: bytes
    alt: str  # what it shows, for a reader who cannot see it


def made_and_wrong(board: Sequence[Tally], subjects: Collection[str]) -> Plot:
    figure = Figure((_WIDTH, 0.45 + 0.38 * len(board)), layout="constrained")
    axes = figure.add_subplot(xticks=[], ylim=(len(board) - 0.5, -0.5))
    made = [(tally.made, tally.solvable) for tally in board]
    wrong = [(tally.wrong, tally.cases) for tally in board]
    for shift, counts, colour in ((-0.2, made, _BLUE), (0.2, wrong, _RED)):
        places = [place + shift for place in range(len(board))]
        bars = axes.barh(places, [n / (total or 1) for n, total in counts], 0.36, color=colour)
        labels = axes.bar_label(bars, [share(*pair) for pair in counts], padding=2, size=_TEXT - 1)
        for label in labels:
            label.set_in_layout(False)
    axes.set_xlim(0, 3)  # leaves room for the labels
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    _name_lines(axes, [tally.patcher for tally in board], subjects)
    _add_key(figure, {"solvable made": _BLUE, "wrong": _RED})
    return _plot(figure, "Bars of the solvable edits made and the wrong results, as in the table.")


def latency(rows: Sequence[Row], subjects: Collection[str]) -> Plot:
    patchers = by(rows, "patcher")
    timed = {name: found for name, part in patchers.items() if (found := times(part))}
    names = sorted(timed, key=lambda name: median(timed[name]))
    figure = Figure((_WIDTH, 1.1 + 0.26 * len(names)), layout="constrained")
    axes = figure.add_subplot(xscale="log", ylim=(len(names) - 0.5, -0.5))
    for place, name in enumerate(names):
        colour = _ORANGE if patchers[name][0]["spawned"] else _BLUE
        axes.boxplot(
            timed[name],
            positions=[place],
            orientation="horizontal",
            whis=(1, 99),
            widths=0.6,
            showfliers=False,
            patch_artist=True,
            boxprops={"color": colour, "facecolor": colour},
            medianprops={"color": "black"},
            manage_ticks=False,
        )
    # Whole powers of ten on either side, so that the axis has at least two numbers.
    low, high = axes.dataLim.intervalx
    powers = [10.0**power for power in range(-4, 9)]
    ticks = [tick for tick in powers if max(low, powers[0]) / 10 < tick <= max(high, 0.001) * 10]
    axes.set(xticks=ticks, xlim=(ticks[0], ticks[-1]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("milliseconds a case", size=_TEXT)
    axes.grid(axis="x", color="#d8dee4")
    axes.spines[["top", "right"]].set_visible(False)
    _name_lines(axes, names, subjects)
    _add_key(figure, {"stays loaded": _BLUE, "started for each case": _ORANGE})
    medians = ", ".join(f"{name} {median(timed[name]):.2f}" for name in names)
    scale = ", ".join(f"{tick:g}" for tick in ticks)
    return _plot(figure, f"Times on a scale of {scale} milliseconds. The medians: {medians}.")


def _name_lines(axes: Axes, names: Sequence[str], subjects: Collection[str]) -> None:
    axes.set_yticks(range(len(names)), [*_shortened(names)], parse_math=False)
    axes.tick_params(left=False, labelsize=_TEXT)
    for label, name in zip(axes.get_yticklabels(), names, strict=True):
        label.set_fontweight("bold" if name in subjects else "normal")


def _shortened(names: Iterable[str]) -> Iterable[str]:
    for name in map(one_line, names):
        yield name if len(name) <= _LONGEST_NAME else f"{name[:9]}…{name[-9:]}"


def _add_key(figure: Figure, colours: dict[str, str]) -> None:
    keys = [Patch(color=colour, label=label) for label, colour in colours.items()]
    figure.legend(
        handles=keys, loc="outside upper right", ncols=2, frameon=False, fontsize=_TEXT - 1
    )


def _plot(figure: Figure, alt: str) -> Plot:
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=150, metadata={"Software": None})
    return Plot(out.getvalue(), alt)
