"""What a task is given, and what it gives back."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Item, Reporter, counting, unreported
from chatbot.summarization.methods import Method
from pragmatics.models.labels import WEIGHTS
from pragmatics.models.shipped import Models
from pragmatics.pipeline import Pipeline
from training.data.rows import Row, read_split, split_of
from training.metrics.figures import Figure

SETS = Path(__file__).with_name("sets")
COLUMNS = (
    *("text", "label", "response", "answer", "premise", "better", "reference", "summary", "en", "chosen"),
    *("word1", "word_1", "d", "answers", "reply", "claim", "file", "sent_more"),
)
GROUP_FIELDS = ("group", "context_id", "question", "paradigm")


@dataclass(frozen=True)
class Trial:
    data: str
    split: str | None = None
    model: str | None = None
    label: str | None = None
    limit: int | None = None
    seed: int = 0
    report: Reporter = unreported
    outputs: Path | None = None
    method: Method = Method.AUTO
    words: int | None = None
    source: str | None = None
    target: str | None = None
    against: Sequence[str] = ()

    def read(self, split: str) -> list[Row] | None:
        built_in = not Path(self.data).exists() and self.data in {one.name for one in SETS.iterdir() if one.is_dir()}
        return read_split(str(SETS / self.data) if built_in else self.data, split, [self.label or "text", *COLUMNS])

    def rows(self, default_split: str | None = None) -> list[Row]:
        """The split asked for, or else the test one. A set with no splits is used whole, unless one is asked for."""
        split = self.split or default_split
        rows = self.read(split or "test")
        if rows is None and (rows := self.read("all")) and split and split != "all":
            rows = [row for row in rows if split_of(group_of(row)) == split]
        if not rows:
            raise GriceError(f"{self.data} has no {split or 'test'} split. Choose another with --split, such as all.")
        return rows

    def sample(self, rows: Sequence[Item]) -> list[Item]:
        """At random, since files are often sorted."""
        places = random.Random(self.seed).sample(range(len(rows)), min(len(rows), self.limit or len(rows)))
        return [rows[place] for place in sorted(places)]

    def each(self, rows: Sequence[Row]) -> Iterator[Row]:
        return counting("Evaluating", rows, self.report)

    @property
    def folder(self) -> Path | None:
        """`model`, for the tasks in which it is a run or a folder of weights."""
        if not self.model:
            return None
        if not (folder := Path(self.model).expanduser()).is_dir():
            raise GriceError(f"There is no folder {self.model}. For this task, --model is a training run.")
        return folder

    @cached_property
    def pipeline(self) -> Pipeline:
        """The pragmatics layer, with the shipped weights or those in `model`."""
        if self.folder and not (self.folder / "acts").is_dir():
            raise GriceError(f"{self.model} is not a folder of weights from: grice train pragmatics")
        fetch_encoders(self.report)
        return Pipeline(Models(self.folder or WEIGHTS))


def group_of(row: Row) -> str:
    """Rows that share a context are split, and resampled, together."""
    key = row.find(*GROUP_FIELDS, *["messages"] * ("response" in row.fields), "id")
    return str(sorted(row.fields.items()) if key is None else key)


@dataclass(frozen=True)
class Outcome:
    examples: Sequence[Mapping[str, Any]]
    figures: Sequence[Figure]
    model: str | None = None  # if the task chose it
    seconds: float | None = None  # that the model took over the examples
