"""Turn one language's vectors onto another's, from a seed dictionary.

With X and Y the centred unit vectors of the seed pairs, the rotation W that minimizes ‖XW − Y‖ is UVᵀ, where
XᵀY = UΣVᵀ. Being orthogonal, it keeps every distance within the language.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.linalg import orthogonal_procrustes

from chatbot.errors import GriceError
from chatbot.files.text import read_text
from training.vectors.table import WordVectors, unit

HELD_OUT, FEWEST = 0.2, 5
RANKS = (1, 5)
Entry = tuple[str, str]


@dataclass(frozen=True)
class Alignment:
    """`precision` is by rank, over the `tested` words. `unrotated` is the same before the mapping."""

    mapped: WordVectors
    target: WordVectors
    seeds: int
    tested: int
    coverage: float
    precision: dict[int, float]
    unrotated: dict[int, float]

    def translate(self, words: Sequence[str]) -> dict[str, list[str]]:
        landed = self.target.nearest(self.mapped.vectors[list(map(self.mapped.place, words))], max(RANKS))
        return {word: list(dict(best)) for word, best in zip(words, landed, strict=True)}


def read_dictionary(path: Path) -> list[Entry]:
    """The first two words or cells of each line. A title or a header then only makes a pair that nothing knows."""
    with path.open("rb") as stream:
        text = read_text(stream, str(path))
    separator = max("\t,;|=", key=text.count)
    lines = [line for line in text.split("\n") if line.strip()]
    rows = (line.split(separator if 2 * text.count(separator) >= len(lines) else None) for line in lines)
    cleaned = ([word for cell in cells if (word := cell.strip(' "'))] for cells in rows)
    entries = [(words[0], words[1]) for words in cleaned if len(words) > 1]
    if not entries:
        raise GriceError(f"{path} has no pairs of words. Put a word and its translation on each line.")
    return entries


def map_vectors(
    source: WordVectors, target: WordVectors, entries: Sequence[Entry], held_out: Sequence[Entry], seed: int
) -> Alignment:
    """With nothing `held_out`, a fifth of the words are. One is never a seed too, even with another translation."""
    if source.vectors.shape[1] != target.vectors.shape[1]:
        raise GriceError(f"{source.name} and {target.name} differ in dimensions. Train both with the same number.")
    source, target = (WordVectors(one.words, unit(one.units - one.units.mean(0)), one.name) for one in (source, target))

    def known(pairs: Sequence[Entry]) -> list[tuple[int, int]]:
        places = ((source.find(one), target.find(other)) for one, other in pairs)
        return [(one, other) for one, other in places if one is not None and other is not None]

    pairs, tests = known(entries), known(held_out)
    coverage = (len(pairs) + len(tests)) / (len(entries) + len(held_out))
    if not held_out:
        words = sorted({one for one, _ in pairs})
        chosen = set(random.Random(seed).sample(words, round(HELD_OUT * len(words))))
        tests = [pair for pair in pairs if pair[0] in chosen]
    answers = defaultdict(set)
    for one, other in tests:
        answers[one].add(target.words[other])
    seeds = [pair for pair in pairs if pair[0] not in answers]
    if len(seeds) < FEWEST or not answers:
        raise GriceError(
            f"Only {len(pairs) + len(tests) * bool(held_out)} pairs are in both vocabularies, too few to learn and "
            f"test a mapping. Give more, with the word from {source.name} first."
        )
    ours, theirs = map(list, zip(*seeds, strict=True))
    rotation, _ = orthogonal_procrustes(source.vectors[ours], target.vectors[theirs])
    mapped = WordVectors(source.words, source.vectors @ rotation, source.name)

    def precision(table: WordVectors) -> dict[int, float]:
        found = list(zip(target.nearest(table.vectors[list(answers)], max(RANKS)), answers.values(), strict=True))
        return {
            rank: sum(any(word in right for word, _ in best[:rank]) for best, right in found) / len(found)
            for rank in RANKS
        }

    return Alignment(mapped, target, len(seeds), len(answers), coverage, precision(mapped), precision(source))
