"""The model-labelled files in `training/labelled`, and the public sets whose licences allow any use."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from chatbot.errors import GriceError
from pragmatics.models.labels import Text, Unit
from training.classifier.examples import Example, Label
from training.data.rows import Row, portion, read_rows, read_split, split_of

LABELLED = Path(__file__).parents[1] / "labelled"
HELD_OUT = 0.08
Item = TypeVar("Item")


def held_out(key: object) -> bool:
    return portion(("held out", key)) < HELD_OUT


@dataclass
class Gathering:
    """Examples as they are gathered. All that share a key fall on the same side."""

    folder: Path
    chance: random.Random = field(default_factory=lambda: random.Random(0))
    training: list[Example] = field(default_factory=list)
    validation: list[Example] = field(default_factory=list)

    def add(self, key: object, example: Example, copies: int = 1) -> None:
        if held_out(key):
            self.validation.append(example)
        else:
            self.training += [example] * copies

    def add_text(self, key: object, text: Text, *labels: Label, copies: int = 1) -> None:
        self.add(key, Example([Unit(text)], labels), copies)

    def public(self, name: str, split: str = "train") -> list[Row]:
        rows = read_split(str(self.folder / name), split, ["text"])
        if rows is None:
            raise GriceError(f"{self.folder / name} has no {split} file. See pragmatics/weights/README.md.")
        return rows

    def public_training(self, name: str, key: str, file: str = "all") -> list[Row]:
        """Of a set in one file, all that the harness does not test on."""
        return [row for row in self.public(name, file) if split_of(row.fields[key]) == "train"]

    def untested(self, name: str) -> list[Row]:
        return [row for row in self.public(name, "all") if split_of(row.fields["group"]) != "test"]

    def some(self, items: Sequence[Item], most: int) -> list[Item]:
        return self.chance.sample(items, min(most, len(items)))

    def as_typed(self, text: str) -> str:
        """As a hasty person might type it: no final stop or apostrophes, and now and then a slip."""
        text = text.lower().rstrip(".?!") or text
        text = text.replace("'", "") if self.chance.random() < 0.5 else text
        words = list(re.finditer(r"[a-z]{4,}", text))
        if words and self.chance.random() < 0.5:
            word = self.chance.choice(words)
            at = self.chance.randrange(word.start() + 1, word.end() - 1)
            slip = self.chance.choice([text[at + 1] + text[at], text[at + 1], text[at] * 2 + text[at + 1]])
            text = text[:at] + slip + text[at + 2 :]
        return text


def labelled_table(name: str) -> list[Row]:
    return read_rows(LABELLED / f"{name}.tsv", ["label", "text"])


def labelled_blocks(name: str) -> list[list[str]]:
    return [block.split("\n") for block in (LABELLED / f"{name}.txt").read_text("utf-8").strip().split("\n\n")]


def contents(messages: Iterable[Row]) -> list[str]:
    return [message.text("content") for message in messages]


def graded(head: str, low: str, high: str, share: float) -> Label:
    return Label(head, {low: 1 - share, high: share})
