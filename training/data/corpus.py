"""Read and check a stage's data, and hold some of it out. No model is loaded for this."""

import random
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.files.text import check_size, decode
from chatbot.transcripts import shapes
from chatbot.transcripts.transcript import first_notices
from training.data import examples
from training.data.examples import Example, Pair, opening_of
from training.data.rows import DATA_LIMIT, SPLIT_NAMES, SUFFIXES, Faults, Row, noting, read_split, unzipped
from training.plan import Plan

TEXT_SUFFIXES = (".txt", ".md", ".markdown", ".rst")
COLUMNS = {
    "pretrain": examples.TEXT,
    "sft": (*shapes.PROMPT, *shapes.MESSAGES, *examples.SUMMARY, "target", "en", "english"),
    "rlhf": (*shapes.PROMPT, *shapes.MESSAGES, *examples.CHOSEN),
    "kto": (*shapes.PROMPT, *shapes.MESSAGES),
}
FEWEST_TO_SPLIT, HELD_OUT = 10, 0.1
LENGTH_BIAS = 0.8  # people's own preferences favour the longer reply in 55 to 70% of pairs


@dataclass(frozen=True)
class Corpus:
    training: Sequence[Example]
    held_out: Sequence[Example]
    warnings: Sequence[str] = ()


def read_corpus(plan: Plan) -> Corpus:
    warnings: list[str] = []

    def read(source: str, *splits: str) -> list[Example]:
        unread: list[str] = []
        rows = next(filter(None, (_rows(plan, source, split, unread) for split in splits)), [])
        return list(_checked(plan, rows, warnings, unread))

    if not (training := read(plan.data, "train", "all")):
        raise GriceError(f"{plan.data} has nothing to train on. Give a file, or a folder that has a train.jsonl.")
    held = read(plan.held_out, "test", "validation", "all") if plan.held_out else read(plan.data, "validation")
    if plan.held_out and not held:
        raise GriceError(f"{plan.held_out} has nothing to measure on. Give a file, or a folder that has a test.jsonl.")
    if len({(type(one), getattr(one, "languages", None)) for one in (*training, *held)}) > 1:
        raise GriceError(f"{plan.data} mixes kinds of example, or pairs of languages. Train on one at a time.")
    return divide(plan, training, held, warnings)


def read_texts(source: str, field: str | None = None) -> list[str]:
    """All the plain text that there is to train on. `field` may be a language's, within a translation."""
    plan = Plan("pretrain", source)
    if field:
        rows = read_split(source, "train", [field]) or read_split(source, "all", [field]) or []
        texts = [examples.sides_of(row).text(field) for row in rows]
    else:
        rows = _rows(plan, source, "train") or _rows(plan, source, "all") or []
        texts = list(map(str, _checked(plan, rows, [])))
    if not texts:
        raise GriceError(f"{source} has no text to train on. Give a text file, or a folder of them.")
    return texts


def divide(plan: Plan, training: Sequence[Example], held: Sequence[Example], warnings: Sequence[str] = ()) -> Corpus:
    """With nothing `held`, a tenth of the openings are held out, each with all its examples."""
    warnings = [*warnings, *_length_bias(training)]
    if held:
        same = ["The held-out examples are the training ones, so the figures flatter."] * (list(held) == list(training))
        return Corpus(training, held, [*warnings, *same])
    openings, crowd = Counter(map(opening_of, training)), max(FEWEST_TO_SPLIT, HELD_OUT * len(training))

    def group_of(one: Example) -> Hashable:
        """An opening that a crowd share, such as "Hi", does not make them alike."""
        return getattr(one, "prompt", one) if openings[opening_of(one)] > crowd else opening_of(one)

    groups = [group for group, size in Counter(map(group_of, training)).items() if size <= crowd]
    if len(groups) >= FEWEST_TO_SPLIT:
        chosen = set(random.Random(0).sample(groups, min(plan.held_out_size, round(HELD_OUT * len(groups)))))
        sides = ([one for one in training if (group_of(one) in chosen) is side] for side in (False, True))
        return Corpus(next(sides), next(sides), warnings)
    if plan.stage == "pretrain":
        cut = [(text, round(len(text) * (1 - HELD_OUT))) for text in openings]
        return Corpus([text[:end] for text, end in cut], [text[end:] for text, end in cut], warnings)
    few = "There are too few examples to hold any out, so the figures are for the training data, and they flatter."
    return Corpus(training, training, [*warnings, few])


def _rows(plan: Plan, source: str, split: str, faults: Faults = None) -> list[Row] | None:
    path = Path(source).expanduser()
    if plan.stage == "pretrain" and path.is_file() and not re.search(SUFFIXES + "$", path.name, re.I):
        return _texts([path], source) if split == "all" else None
    languages = [name for one in (plan.source, plan.target) if one for name in examples.language_fields(one)]
    columns = [*COLUMNS.get(plan.stage, examples.CHOSEN), *languages]
    rows = read_split(source, split, columns, faults, dialogues=plan.stage != "pretrain")
    if rows is not None or plan.stage != "pretrain" or not path.is_dir():
        return rows
    splits = {
        name: [
            file for file in path.iterdir() if re.fullmatch(rf"(\w+\.)?({names})\.(txt|tokens|raw)", file.name, re.I)
        ]
        for name, names in SPLIT_NAMES.items()
    }
    if splits["train"] and (splits["validation"] or splits["test"]):
        return _texts(sorted(splits[split]), source)
    files = (file for file in path.rglob("*") if file.suffix.lower() in TEXT_SUFFIXES and file.is_file())
    shown = (file for file in files if not re.search(r"(^|/)\.", str(file.relative_to(path))))
    return _texts(sorted(shown), source) if split == "all" else None


def _texts(files: Sequence[Path], name: str) -> list[Row]:
    check_size(sum(file.stat().st_size for file in files), name, DATA_LIMIT)
    return [Row({"text": decode(unzipped(file), str(file))}, str(file)) for file in files]


def _checked(plan: Plan, rows: Sequence[Row], warnings: list[str], unread: Sequence[str] = ()) -> Iterator[Example]:
    readers: dict[str, Callable[[Row], Example]] = {
        "pretrain": examples.text_of,
        "sft": partial(examples.supervised_of, source=plan.source, target=plan.target),
        "rlhf": examples.problem_of if plan.rewards else examples.prompt_of,
        "kto": examples.rated_of,
    }
    if plan.stage == "kto":
        examples.refuse_stars(rows)
    warnings += first_notices(row.notice for row in rows)
    faults, total = list(unread), len(rows) + len(unread)
    for row in rows:
        if plan.stage == "pretrain" and shapes.named(row.fields, examples.TEXT) and not row.find(*examples.TEXT):
            continue  # corpora keep their blank lines
        with noting(faults):
            yield readers.get(plan.stage, examples.pair_of)(row)
    if faults and (not plan.skip_bad or len(faults) == total):
        more = f" {len(faults):,} of the {total:,} rows are bad; --skip-bad leaves such rows out."
        raise GriceError(faults[0] + more * (1 < len(faults) < total))
    if faults:
        warnings.append(f"Left out {len(faults):,} of {total:,} rows as bad. The first is {faults[0]}")


def win(one: float, other: float) -> float:
    """1 if the first is greater, and a half for a tie."""
    return (1 + (one > other) - (one < other)) / 2


def longer_wins(pair: Pair) -> float:
    return win(len(pair.chosen), len(pair.rejected))


def _length_bias(training: Sequence[Example]) -> Iterator[str]:
    wins = [longer_wins(one) for one in training if isinstance(one, Pair)]
    share = sum(wins) / max(1, len(wins))
    if len(wins) > 2 and max(share, 1 - share) >= LENGTH_BIAS:
        yield (
            f"Length bias: the chosen reply is the {'longer' if share > 0.5 else 'shorter'} in "
            f"{max(share, 1 - share):.0%} of the pairs, so they may teach little else."
        )
