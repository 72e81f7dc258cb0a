"""A classifier of texts and dialogues: an adapter on an encoder, a reader of context, and a head for each label.

A dialogue is a row of units (sentences or utterances). With e the encoder's vector for a unit, and s a learnt
vector for who spoke it and whether it opens their turn (He et al. 2021):

    c = GRU(W e + s)        logits = head([e; c])

The logits of several units together, such as a turn's sentences, are their log-sum-exp.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from pragmatics.models.encoders import Encoder
from pragmatics.models.labels import HEADS_FILE, SPEC_FILE, Context, Prediction, Spec, Text, Unit, read_spec

CONTEXT_WIDTH = 192


class Heads(nn.Module):
    """All that lies above the encoder."""

    def __init__(self, spec: Spec, width: int) -> None:
        super().__init__()
        self.spec = spec
        self.dropout = nn.Dropout(0.1)
        if spec.context is not Context.NONE:
            both_ways = spec.context is Context.WHOLE
            self.narrow = nn.Linear(width, CONTEXT_WIDTH)
            self.speakers = nn.Embedding.from_pretrained(0.3 * torch.randn(4, CONTEXT_WIDTH), freeze=False)
            self.gru = nn.GRU(CONTEXT_WIDTH, CONTEXT_WIDTH, bidirectional=both_ways)
            width += CONTEXT_WIDTH * (1 + both_ways)
        self.heads = nn.ModuleList(nn.Linear(width, len(labels)) for labels in spec.heads.values())

    def forward(self, dialogues: Sequence[Sequence[Unit]], vectors: Tensor) -> dict[str, Tensor]:
        """`vectors` and each head's logits have a row for each unit, one dialogue after another."""
        vectors = self.dropout(vectors)
        if self.spec.context is not Context.NONE:
            inputs = self.narrow(vectors)
            if self.spec.speakers:
                turns = [2 * unit.speaker + unit.opens for units in dialogues for unit in units]
                inputs = inputs + self.speakers(torch.tensor(turns, device=vectors.device))
            states, _ = self.gru(pack_sequence(inputs.split([len(units) for units in dialogues]), enforce_sorted=False))
            vectors = torch.cat([vectors, self.dropout(torch.cat(unpack_sequence(states)))], -1)
        return {name: head(vectors) for name, head in zip(self.spec.heads, self.heads, strict=True)}

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_file({name: tensor.half() for name, tensor in self.state_dict().items()}, folder / HEADS_FILE)
        (folder / SPEC_FILE).write_text(json.dumps(asdict(self.spec), indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path, width: int) -> Self:
        heads = cls(read_spec(folder), width)
        heads.load_state_dict(load_file(folder / HEADS_FILE))
        return heads.eval().requires_grad_(False)


def predict(heads: Heads, dialogues: Sequence[Sequence[Unit]], vectors: Tensor) -> list[Prediction]:
    if not dialogues:
        return []
    sizes = [len(units) for units in dialogues]
    split = {name: logits.detach().cpu().split(sizes) for name, logits in heads(dialogues, vectors).items()}
    return [Prediction(heads.spec, {name: split[name][place].numpy() for name in split}) for place in range(len(sizes))]


class Classifier:
    """A trained run. `encoder` is the one it was trained on, with no adapter yet, if that is loaded already."""

    def __init__(self, folder: Path, encoder: Encoder | None = None) -> None:
        self.encoder = encoder or Encoder(read_spec(folder).encoder)
        self.encoder.load_adapter(folder)
        self.heads = Heads.load(folder, self.encoder.width)

    @torch.no_grad()
    def embed(self, texts: Sequence[Text]) -> Tensor:
        return self.encoder.embed(texts)

    def read(self, dialogues: Sequence[Sequence[Unit]]) -> list[Prediction]:
        return predict(self.heads, dialogues, self.embed([unit.text for units in dialogues for unit in units]))

    def label(self, head: str, texts: Sequence[Text]) -> list[dict[str, float]]:
        """For texts that stand alone."""
        return [prediction.of(head) for prediction in self.read([[Unit(text)] for text in texts])]
