"""Word sense disambiguation: a bi-encoder of a word in its context and of each sense's gloss, on frozen encoders.

score = (A · context) · (B · gloss + the sense's own vector, if SemCor has the sense) + w · how common the sense is
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from chatbot.backends.batching import by_length
from chatbot.errors import GriceError
from chatbot.progress import Reporter, counting
from pragmatics.models.downloads import CONTEXT_ENCODER, SENTENCE_ENCODER
from pragmatics.models.labels import WEIGHTS, WINDOW
from pragmatics.text.sentences import WORD
from training.data.rows import Row
from training.data.wordnet import Sense, WordNet
from training.runner.precision import placed
from training.runner.weights import Weights

SHIPPED, WEIGHTS_FILE, KEYS_FILE = WEIGHTS / "senses", "model.safetensors", "keys.json"
LAYERS, WIDTH, BATCH_TOKENS = 4, 64, 1024
TAGS = {"N": "n", "V": "v", "J": "a", "ADJ": "a", "R": "r", "ADV": "r"}  # Penn's, and the universal ones
Span = tuple[int, int]


@dataclass(frozen=True)
class Use:
    """A word in a text, and the lemmas and parts of speech that it may have. `keys` are its right senses, if known."""

    text: str
    span: Span
    entries: Sequence[tuple[str, str]]
    keys: Sequence[str] = ()


def use_in(sentence: str, word: str, wordnet: WordNet) -> Use:
    """The first use of the word, or else of another form of it."""
    if not (entries := wordnet.entries(word)):
        raise GriceError(f"WordNet does not have “{word}”. It holds English nouns, verbs, adjectives and adverbs.")
    words, count = list(WORD.finditer(sentence)), max(1, len(WORD.findall(word)))
    spans = [(first.start(), last.end()) for first, last in zip(words, words[count - 1 :], strict=False)]
    for span in sorted(spans, key=lambda span: sentence[slice(*span)].lower() != word.lower()):
        typed = sentence[slice(*span)].removesuffix("'s").removesuffix("’s")
        if shared := [entry for entry in wordnet.entries(typed) if entry in entries]:
            return Use(sentence, span, shared)
    raise GriceError(f"“{sentence[:80]}” does not have the word “{word}”. Give a sentence that uses it.")


def uses_in(row: Row) -> list[Use]:
    """From `tokens`, and `targets` that each have an `index`, `lemma`, `pos` and `keys`."""
    try:
        tokens, uses = [token.replace("_", " ") for token in row.fields["tokens"]], []
        for target in row.fields["targets"]:
            start, tag = sum(len(token) + 1 for token in tokens[: target["index"]]), target["pos"]
            entry = target["lemma"].lower(), TAGS.get(tag) or TAGS.get(tag[0], "n")
            uses.append(Use(" ".join(tokens), (start, start + len(tokens[target["index"]])), [entry], target["keys"]))
    except (LookupError, TypeError, AttributeError) as error:
        raise row.fault("it needs tokens, and targets that each have an index, lemma, pos and keys") from error
    return uses


def candidates(use: Use, wordnet: WordNet) -> list[tuple[Sense, list[float]]]:
    """Each sense, with its rank within its entry, and how common that entry is."""
    found = []
    for senses in (wordnet.senses(*entry) for entry in use.entries):
        total = math.log1p(sum(wordnet.counts.get(sense.key(), 0) for sense in senses))
        found += [(sense, [float(not rank), math.log1p(rank), total]) for rank, sense in enumerate(senses)]
    return found


@torch.no_grad()
def _pooled(name: str, layers: int, spans: Sequence[tuple[str, Span]], report: Reporter) -> Tensor:
    """For each text and span, the mean of its tokens' vectors in the last layers. A text is read once."""
    weights = Weights.find(name, report)
    tokenizer, model = weights.tokenizer(), placed(weights.load(transformers.AutoModel))
    wanted: dict[str, list[int]] = {}
    for place, (text, _) in enumerate(spans):
        wanted.setdefault(text, []).append(place)
    texts, vectors = list(wanted), torch.zeros(len(spans), model.config.hidden_size)
    lengths = list(map(len, tokenizer(texts, split_special_tokens=True).input_ids))
    if max(lengths) > WINDOW:
        raise GriceError(f"A sentence is over the encoder's {WINDOW} tokens. Give only the part around the word.")
    options = {"padding": True, "return_offsets_mapping": True, "return_tensors": "pt", "split_special_tokens": True}
    for batch in counting("Reading", list(by_length(lengths, BATCH_TOKENS)), report):
        tokens = tokenizer([texts[place] for place in batch], **options)
        offsets = tokens.pop("offset_mapping")
        states = model(**tokens.to(model.device), output_hidden_states=True).hidden_states[-layers:]
        for row, edges, number in zip(torch.stack(states).mean(0).float().cpu(), offsets, batch, strict=True):
            for place in wanted[texts[number]]:
                start, end = spans[place][1]
                vectors[place] = row[(edges[:, 0] < end) & (edges[:, 1] > start)].mean(0)
    return nn.functional.layer_norm(vectors.nan_to_num(), vectors.shape[1:])


def context_vectors(uses: Sequence[Use], report: Reporter) -> Tensor:
    return _pooled(CONTEXT_ENCODER, LAYERS, [(use.text, use.span) for use in uses], report)


def gloss_vectors(senses: Sequence[Sense], report: Reporter) -> Tensor:
    synsets = (sense.synset() for sense in senses)
    glosses = [f"{', '.join(one.lemma_names()[:3])}: {one.definition()}".replace("_", " ") for one in synsets]
    return _pooled(SENTENCE_ENCODER, 1, [(gloss, (0, len(gloss))) for gloss in glosses], report)


class Disambiguator(nn.Module):
    def __init__(self, keys: Sequence[str], context_width: int, gloss_width: int) -> None:
        super().__init__()
        self.numbers = {key: number for number, key in enumerate(keys, 1)}
        self.context, self.gloss = nn.Linear(context_width, 4 * WIDTH), nn.Linear(gloss_width + 4, 4 * WIDTH)
        self.own = nn.Embedding(len(keys) + 1, WIDTH, padding_idx=0, _weight=torch.zeros(len(keys) + 1, WIDTH))
        self.prior, self.dropout = nn.Linear(3, 1, bias=False), nn.Dropout(0.15)

    def described(self, senses: Sequence[Sense], glosses: Tensor) -> tuple[Tensor, Tensor]:
        """Each one's gloss with its part of speech, and its number."""
        parts = torch.tensor(["nvar".index(sense.synset().pos().replace("s", "a")) for sense in senses])
        numbers = torch.tensor([self.numbers.get(sense.key(), 0) for sense in senses])
        return torch.cat([glosses, 4.0 * nn.functional.one_hot(parts, 4)], 1), numbers

    def forward(self, contexts: Tensor, owners: Tensor, glosses: Tensor, numbers: Tensor, priors: Tensor) -> Tensor:
        """A score for each candidate, which is for the context that `owners` names."""
        asked, senses = self.context(self.dropout(contexts))[owners], self.gloss(self.dropout(glosses))
        scores = (asked * senses).sum(1) / (4 * WIDTH) ** 0.5 + (asked[:, :WIDTH] * self.own(numbers)).sum(1)
        return torch.add(scores, self.prior(priors)[:, 0])

    @torch.no_grad()
    def rank(self, uses: Sequence[Use], wordnet: WordNet, report: Reporter) -> list[list[tuple[Sense, float]]]:
        """Each use's senses with their probabilities, the best first."""
        offered = [candidates(use, wordnet) for use in uses]
        if not any(offered):
            return [[] for _ in uses]
        senses, priors = zip(*(one for own in offered for one in own), strict=True)
        counts = list(map(len, offered))
        owners = torch.arange(len(uses)).repeat_interleave(torch.tensor(counts))
        described = self.described(senses, gloss_vectors(senses, report))
        scores = self.eval()(context_vectors(uses, report), owners, *described, torch.tensor(priors))
        return [
            sorted(zip((sense for sense, _ in own), row.softmax(0).tolist(), strict=True), key=lambda one: -one[1])
            for own, row in zip(offered, scores.split(counts), strict=True)
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_file({name: tensor.half() for name, tensor in self.state_dict().items()}, folder / WEIGHTS_FILE)
        (folder / KEYS_FILE).write_text(json.dumps(list(self.numbers)) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> Self:
        state = load_file(folder / WEIGHTS_FILE)
        widths = state["context.weight"].shape[1], state["gloss.weight"].shape[1] - 4
        model = cls(json.loads((folder / KEYS_FILE).read_bytes()), *widths)
        model.load_state_dict(state)
        return model
