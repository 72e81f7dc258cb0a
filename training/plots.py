"""Save a plot as an image."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from chatbot.atomic import replacing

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
    axes.scatter(*zip(*points.values(), strict=True), s=16)
    for label, point in points.items():
        axes.annotate(label, point, (4, 3), textcoords="offset points", fontsize=9)
    axes.margins(0.15)
