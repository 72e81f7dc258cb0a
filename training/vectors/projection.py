"""Words on a plane: the two directions in which their vectors differ most."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chatbot.errors import GriceError
from training.vectors.table import WordVectors


@dataclass(frozen=True)
class Projection:
    """`kept` is the share of the words' variance that the plane shows."""

    points: dict[str, tuple[float, float]]
    kept: float


def project(table: WordVectors, words: Sequence[str]) -> Projection:
    from sklearn.decomposition import PCA

    places = list(dict.fromkeys(map(table.place, words)))
    if min(len(np.unique(table.units[places], axis=0)), table.units.shape[1]) < 2:
        raise GriceError("A plot needs at least two different words, in two dimensions or more. Give more.")
    analysis = PCA(2, random_state=0)
    points = analysis.fit_transform(table.units[places]).tolist()
    named = {table.words[place]: (x, y) for place, (x, y) in zip(places, points, strict=True)}
    return Projection(named, float(analysis.explained_variance_ratio_.sum()))


def draw(projection: Projection, file: Path) -> None:
    from training.reports.plots import label_points, plotting

    with plotting(file, (7, 5)) as plot:
        axes = plot.subplots()
        label_points(axes, projection.points)
        axes.set(xlabel="first component", ylabel="second component", title=f"{projection.kept:.0%} of the variance")
