"""Judge a translation with no reference: by its meaning across languages, its names and its length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from chatbot.translation.languages import ENGLISH
from chatbot.translation.verbatim import without_verbatim
from pragmatics.models.downloads import MULTILINGUAL_ENCODER
from pragmatics.text.language import LETTERS, RARE, commonness
from pragmatics.text.sentences import count_words

if TYPE_CHECKING:
    from pragmatics.models.encoders import Encoder

SIMILAR = 0.75  # a cosine. It is a round figure, fitted to no data.
FAULT = 0.15  # what each doubt but that of meaning takes off the cosine
LENGTHS = (0.5, 2.5)  # of the source's words
FEW_WORDS = 5  # in fewer, a copy or another length is no surprise


@dataclass(frozen=True)
class Estimate:
    score: float
    doubts: tuple[str, ...]


@cache
def _encoder() -> "Encoder":
    from pragmatics.models.encoders import Encoder

    return Encoder(MULTILINGUAL_ENCODER)


def similarities(pairs: Sequence[tuple[str, str]]) -> list[float]:
    import torch

    encoder, texts = _encoder(), list(dict.fromkeys(text for pair in pairs for text in pair))
    with torch.inference_mode():
        vectors = torch.nn.functional.normalize(encoder.embed(texts)[:, : encoder.width // 2])
    by_text = dict(zip(texts, vectors, strict=True))
    return [float(by_text[source] @ by_text[translation]) for source, translation in pairs]


def estimate(pairs: Sequence[tuple[str, str]], language: str) -> list[Estimate]:
    """For each source, in `language`, and its translation."""
    found = []
    for (source, translation), cosine in zip(pairs, similarities(pairs), strict=True):
        faults = _faults(source, translation, language)
        found.append(Estimate(cosine - FAULT * len(faults), ("its meaning may differ",) * (cosine < SIMILAR) + faults))
    return found


def _faults(source: str, translation: str, language: str) -> tuple[str, ...]:
    faults = []
    words, written = LETTERS.findall(without_verbatim(source)), translation.casefold()
    if language == ENGLISH and any(letter.isascii() and letter.islower() for letter in translation):
        names = [word.partition("'")[0] for word in words[1:] if word.istitle()]
        lost = [name for name in names if commonness(name) < RARE and name[:4].casefold() not in written]
        faults += [f"the name {lost[0]} is missing"] if lost else []
    if (size := count_words(source)) >= FEW_WORDS:
        ratios = (count_words(translation) / size, len(translation) / len(source))
        if max(ratios) < LENGTHS[0] or min(ratios) > LENGTHS[1]:
            faults.append("it is much shorter or longer than its source")
    plain = [word for word in words if word.islower()]
    if len(plain) >= FEW_WORDS - 1 and len(set(plain) - set(LETTERS.findall(written))) < len(set(plain)) / 3:
        faults.append("it was left untranslated")
    return tuple(faults)
