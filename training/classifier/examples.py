"""Labelled texts and dialogues, in the form that is trained on."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from chatbot.errors import GriceError
from pragmatics.models.labels import Unit
from pragmatics.text.sentences import passages
from training.data.corpus import Corpus
from training.data.examples import LabelledText
from training.data.rows import Row, read_split

TEXT_FIELDS = ("text", "content", "sentence", "utterance", "message", "query")
LABEL_FIELDS = ("label", "act", "intent", "category", "class")
HELD_OUT, MOST_HELD_OUT = 0.1, 2000


@dataclass(frozen=True)
class Label:
    """What a head should say of the units from `start` to `stop`: a label, or a share for each of several."""

    head: str
    value: str | Mapping[str, float]
    start: int = 0
    stop: int = 1

    @property
    def shares(self) -> Mapping[str, float]:
        return {self.value: 1} if isinstance(self.value, str) else self.value

    @property
    def name(self) -> str:
        return max(self.shares, key=self.shares.__getitem__)


@dataclass(frozen=True)
class Example:
    units: Sequence[Unit]
    labels: Sequence[Label]

    def text_of(self, label: Label) -> str:
        return " ".join(str(unit.text) for unit in self.units[label.start : label.stop])

    def pieces(self, size: int) -> Iterator["Example"]:
        """A long dialogue as several of about `size` units, cut only between labels."""
        inside = {place for label in self.labels for place in range(label.start + 1, label.stop)}
        starting = defaultdict(list)
        for label in self.labels:
            starting[label.start].append(label)
        start = 0
        for stop in range(1, len(self.units) + 1):
            if stop == len(self.units) or (stop - start >= size and stop not in inside):
                labels = [label for place in range(start, stop) for label in starting[place]]
                if labels:
                    moved = [replace(label, start=label.start - start, stop=label.stop - start) for label in labels]
                    yield Example(self.units[start:stop], moved)
                start = stop


def main_field(rows: Sequence[Row], wanted: str | None) -> str:
    """The field that holds the label: the one asked for, or the first of the usual ones that the rows have."""
    present = {name for row in rows for part in _parts(row) for name in part.fields if part.find(name) is not None}
    for name in [wanted.lower()] if wanted else LABEL_FIELDS:
        if name in present:
            return name
    raise GriceError(
        f"{rows[0].place}: there is no field called {wanted or 'label'}. "
        f"Name the right one with --label: {', '.join(sorted(present))}."
    )


def _parts(row: Row) -> list[Row]:
    """A dialogue's messages, or a text as the only one. A label beside `messages` is for the last."""
    if "messages" not in row.fields:
        return [row]
    parts = row.rows("messages")
    beside = {name: value for name, value in row.fields.items() if name != "messages"}
    return [*parts[:-1], *(Row({**beside, **last.fields}, row.place) for last in parts[-1:])]


def to_example(row: Row, heads: Sequence[str]) -> Example:
    units: list[Unit] = []
    labels = []
    speaker, last_role = 1, None
    for part in _parts(row):
        role = str(part.find("role", "speaker")).strip().lower()
        opens, last_role = role != last_role, role
        speaker = {"user": 0, "assistant": 1}.get(role, speaker ^ opens)
        start = len(units)
        for place, text in enumerate(passages(part.text(*TEXT_FIELDS))):
            units.append(Unit(text, speaker, opens and not place))
        for head in heads:
            if isinstance(value := part.find(head), list | dict):
                raise row.fault(f"its {head} is not a single label")
            if value is not None:
                labels.append(Label(head, str(value).strip(), start, len(units)))
    if not any(label.head == heads[0] for label in labels):
        raise row.fault(f"it has no {heads[0]}")
    return Example(units, labels)


def read_examples(
    source: str, label: str | None, also: Sequence[str], seed: int
) -> tuple[list[str], list[Example], list[Example]]:
    """The heads, the training examples and the validation ones, which are held out if the source has none."""
    columns = [label or "label", *LABEL_FIELDS, *TEXT_FIELDS]
    rows = read_split(source, "train", columns) or read_split(source, "all", columns)
    if not rows:
        raise GriceError(f"{source} has no training file. Name one train.jsonl or train.csv, or give the file itself.")
    heads = list(dict.fromkeys(main_field(rows, name) for name in (label, *also)))
    held = read_split(source, "validation", columns) or []
    examples = _one_spelling([to_example(row, heads) for row in [*rows, *held]])
    training, validation = examples[: len(rows)], examples[len(rows) :]
    if len(label_sets(training)[heads[0]]) < 2:
        raise GriceError(f"Every row of {source} has the same {heads[0]}. A classifier needs at least two.")
    return heads, *((training, validation) if validation else _hold_out(training, seed))


def read_labelled(source: str, label: str | None, seed: int) -> Corpus:
    """The same examples, held out alike, for a network that reads each text or message alone."""
    _, training, held = read_examples(source, label, (), seed)
    return Corpus(labelled_texts(training), labelled_texts(held))


def labelled_texts(examples: Iterable[Example]) -> list[LabelledText]:
    return [LabelledText(one.text_of(label), label.name, label.head) for one in examples for label in one.labels]


def _one_spelling(examples: list[Example]) -> list[Example]:
    """Labels that differ only in letter case are one, spelt as it most often is."""
    counts = Counter(label.name for example in examples for label in example.labels)
    spelling = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    return [
        Example(example.units, [replace(label, value=spelling[label.name.casefold()]) for label in example.labels])
        for example in examples
    ]


def _hold_out(examples: list[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Copies of one text stay on one side, or the validation figure would flatter."""
    texts = list(dict.fromkeys(tuple(example.units) for example in examples))
    if len(texts) < 4:
        raise GriceError(f"There are only {len(texts)} different examples. Give at least 4, and better hundreds.")
    held = set(random.Random(seed).sample(texts, min(MOST_HELD_OUT, max(1, round(HELD_OUT * len(texts))))))
    return [one for one in examples if tuple(one.units) not in held], [
        one for one in examples if tuple(one.units) in held
    ]


def label_sets(examples: Iterable[Example]) -> dict[str, list[str]]:
    found: defaultdict[str, set[str]] = defaultdict(set)
    for example in examples:
        for label in example.labels:
            found[label.head].update(label.shares)
    return {head: sorted(labels) for head, labels in found.items()}
