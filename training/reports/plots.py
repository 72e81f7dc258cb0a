"""Save a plot as an image."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from chatbot.files.atomic import replacing

LABEL_WIDTH, LABEL_HEIGHT = 80, 11  # pixels, roughly
STYLE = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}  # a word may hold a $


@contextmanager
def plotting(file: Path, inches: tuple[float, float]) -> Iterator[Figure]:
    """The file's suffix gives its format."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # a box is drawn instead
        plot = Figure(inches, 100, layout="constrained")
        yield plot
        with replacing(file) as scratch:
            plot.savefig(scratch, format=file.suffix[1:].lower())


def label_points(axes: Any, points: Mapping[str, tuple[float, float]]) -> None:
    """A label that would run into a higher one is moved down."""
    axes.scatter(*zip(*points.values(), strict=True), s=16)
    axes.margins(0.15)
    axes.autoscale_view()
    taken: list[tuple[float, float]] = []
    for label, point in sorted(points.items(), key=lambda item: -item[1][1]):
        x, y = axes.transData.transform(point)
        lowest = min([y, *(other - LABEL_HEIGHT for beside, other in taken if abs(beside - x) < LABEL_WIDTH)])
        axes.annotate(label, point, (6, lowest - y - 3), textcoords="offset pixels", fontsize=9)
        taken.append((x, lowest))
