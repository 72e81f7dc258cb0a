"""Word vectors, on pairs that people rated or on analogies. Only rows whose words are all known are scored."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from chatbot.errors import GriceError
from chatbot.files.text import decode
from training.data.rows import Row, unzipped
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Accuracy, Mean, Spearman
from training.vectors.formats import read_vectors
from training.vectors.table import WordVectors

PAIR = (("word1", "word_1"), ("word2", "word_2"))
ANALOGY = (("a",), ("b",), ("c",), ("d",))
SCORE = ("score", "similarity", "simlex999", "human_(mean)")


def run(trial: Trial) -> Outcome:
    if not trial.model:
        raise GriceError("This task measures word vectors. Give a run of grice train vectors, or a file, with --model.")
    rows = trial.sample(_listed(Path(trial.data).expanduser()) or replace(trial, label=trial.label or "score").rows())
    analogies = "d" in rows[0].fields
    asked = [[row.text(*names) for names in (ANALOGY if analogies else PAIR)] for row in rows]
    ratings = [] if analogies else [_rating(row, trial.label) for row in rows]
    table = read_vectors(trial.model)
    known = [all(table.find(word) is not None for word in words) for words in asked]
    if not (kept := [place for place, covered in enumerate(known) if covered]):
        raise GriceError(f"No row of {trial.data} has all its words in {table.name}. Train on a larger text.")
    noise = WordVectors(table.words, np.random.default_rng(trial.seed).standard_normal(table.vectors.shape, np.float32))
    ours, chance = (_answers(one, [asked[place] for place in kept]) for one in (table, noise))
    if analogies:
        wanted = [table.words[table.place(asked[place][3])].lower() for place in kept]
        figure = Figure("accuracy", Accuracy(), ours, wanted, {"random vectors": chance})
    else:
        figure = Figure("spearman", Spearman(), ours, [ratings[place] for place in kept], {"random vectors": chance})
    answers = dict(zip(kept, ours, strict=True))
    examples = [{"words": words, "answer": answers.get(place)} for place, words in enumerate(asked)]
    return Outcome(examples, [figure, Figure("coverage", Mean(), known, known)], trial.model)


def _listed(path: Path) -> list[Row]:
    """From a plain list, as the classic sets were published: a pair and its rating, or an analogy, on each line."""
    if not (path.is_file() and path.suffix.lower() in (".txt", ".tsv")):
        return []
    lines = enumerate(map(str.split, decode(unzipped(path), str(path)).split("\n")), 1)
    listed = [(number, cells) for number, cells in lines if cells and cells[0][0] not in "#:"]
    fields = {3: ("word1", "word2", "score"), 4: tuple("abcd")}.get(len(listed[0][1]) if listed else 0, ())
    if any(len(cells) != len(fields) or cells[0].lower() == "word1" or cells == [*"abcd"] for _, cells in listed):
        return []
    return [Row(dict(zip(fields, cells, strict=True)), f"{path}, line {number}") for number, cells in listed]


def _rating(row: Row, label: str | None) -> float:
    try:
        return float(row.text(*filter(None, [label]), *SCORE).replace(",", "."))
    except ValueError:
        raise row.fault("its score is not a number") from None


def _answers(table: WordVectors, asked: Sequence[Sequence[str]]) -> list[Any]:
    if len(asked[0]) == len(PAIR):
        return [table.similarity(*words) for words in asked]
    return [best[0][0].lower() if best else "" for best in table.analogies([words[:3] for words in asked], 1)]
