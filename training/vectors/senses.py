"""One word in several sentences, as a contextual encoder sees it. A word vector would be the same in all."""

import re
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from chatbot.errors import GriceError
from pragmatics.models.labels import WINDOW
from pragmatics.text.sentences import UNSPACED
from training.vectors.table import unit


def find_uses(word: str, sentences: Sequence[str]) -> list[tuple[int, int]]:
    """Where each first has the word, or else a longer form of it, such as its plural."""
    spans, spelt = [], re.escape(word.strip())
    unspaced = re.search(f"[{UNSPACED}]", word)
    patterns = [spelt] if unspaced else [rf"(?<!\w){spelt}(?!\w)", rf"(?<!\w){spelt}\w{{1,3}}\b"]
    for sentence in sentences:
        uses = (re.search(pattern, sentence, re.I) for pattern in patterns)
        if not (word.strip() and (use := next(filter(None, uses), None))):
            raise GriceError(
                f"“{sentence}” does not have the word “{word}”. Give the word, then sentences that use it."
            )
        spans.append(use.span())
    return spans


def compare_uses(model: str, sentences: Sequence[str], spans: Sequence[tuple[int, int]]) -> NDArray[Any]:
    """The cosine of each use with each other. A use's vector is the mean of its tokens', in the last layer."""
    import torch

    from pragmatics.models.encoders import Encoder

    encoder, vectors = Encoder(model), []
    for sentence, (start, end) in zip(sentences, spans, strict=True):
        tokens = encoder.tokenizer(
            sentence, return_offsets_mapping=True, return_tensors="pt", split_special_tokens=True
        )
        if len(offsets := tokens.pop("offset_mapping")[0]) > WINDOW:
            raise GriceError(f"A sentence is over the encoder's {WINDOW} tokens. Give only the part around the word.")
        hidden = encoder.model.base_model(**tokens).last_hidden_state[0]
        vectors.append(hidden[(offsets[:, 0] < end) & (offsets[:, 1] > start)].mean(0))
    units = unit(torch.stack(vectors).numpy())
    cosines: NDArray[Any] = units @ units.T
    return cosines
