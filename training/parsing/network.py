"""A recursive neural network that parses. Attaching a dependent d to a head h, by the relation r, gives

    h ← h + tanh(W [h; d; e(r)] + b)

so that each tree on the stack is one vector. The leaves come from a BiLSTM. The next transition is chosen from the
top three trees and the next word, greedily.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from chatbot.errors import GriceError
from training.baselines.layers import BothWays, padded
from training.baselines.vocabulary import UNKNOWN, Vocabulary
from training.parsing.treebank import LEFT, SHIFT, Parse, Transition

WEIGHTS_FILE, SPEC_FILE = "model.safetensors", "parser.json"
EMBEDDING, WIDTH, TREES = 40, 192, 3
FORGOTTEN = 0.12  # of the features in training, so that it copes with unknown words


def features(word: str) -> list[str]:
    shape = re.sub(r"(.)\1+", r"\1", re.sub(r"\d", "9", re.sub(r"[a-z]", "a", re.sub(r"[A-Z]", "A", word))))
    return [word.lower(), f" -{word[-3:].lower()}", f"  -{word[-2:].lower()}", f" {shape}"]


class RecursiveParser(nn.Module):
    def __init__(self, entries: Sequence[str], transitions: Sequence[Transition]) -> None:
        super().__init__()
        self.vocabulary, self.transitions = Vocabulary(entries), list(transitions)
        self.embedding = nn.Embedding(len(self.vocabulary), EMBEDDING)
        self.embedding.weight.data *= 0.2
        self.reader, self.dropout = BothWays(4 * EMBEDDING, WIDTH), nn.Dropout(0.2)
        self.nothing = nn.Parameter(torch.zeros(1, WIDTH))
        self.relation = nn.Embedding(len(transitions), EMBEDDING)
        self.composition = nn.Linear(2 * WIDTH + EMBEDDING, WIDTH)
        self.choice = nn.Sequential(
            nn.Linear((TREES + 1) * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(transitions))
        )

    def leaves(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Of all the sentences' words in turn."""
        numbers = padded(
            [self.vocabulary.numbers(one for word in words for one in features(word)) for words in sentences]
        )
        mask = numbers[:, ::4] > 0
        if self.training:
            numbers = numbers.masked_fill(torch.rand(numbers.shape) < FORGOTTEN, UNKNOWN)
        vectors: Tensor = self.dropout(self.reader(self.embedding(numbers).view(*mask.shape, -1), mask)[mask])
        return vectors

    def compose(self, heads: Tensor, dependents: Tensor, transitions: Tensor) -> Tensor:
        return heads + torch.tanh(self.composition(torch.cat([heads, dependents, self.relation(transitions)], -1)))

    def loss(self, batch: Sequence[tuple[Sequence[str], Sequence[int]]]) -> Tensor:
        """Each has its words and its transitions' numbers. All the subtrees of one height are composed together."""
        nodes = torch.cat([self.nothing, self.leaves([words for words, _ in batch])])
        heights, by_height, states, following = [0] * len(nodes), defaultdict(list), [], 1
        for words, numbers in batch:
            stack, end = [0] * TREES, following + len(words)
            for number in numbers:
                states.append([*stack[-TREES:], following * (following < end)])
                if (kind := self.transitions[number][0]) == SHIFT:
                    stack.append(following)
                    following += 1
                    continue
                dependent, head = stack.pop(-2 if kind == LEFT else -1), stack.pop()
                stack.append(len(heights))
                heights.append(1 + max(heights[head], heights[dependent]))
                by_height[heights[-1]].append((stack[-1], head, dependent, number))
        nodes = nn.functional.pad(nodes, (0, 0, 0, len(heights) - len(nodes)))
        for height in sorted(by_height):
            made, heads, dependents, transitions = torch.tensor(by_height[height]).T
            nodes = nodes.index_copy(0, made, self.compose(nodes[heads], nodes[dependents], transitions))
        wanted = torch.tensor([number for _, numbers in batch for number in numbers])
        return nn.functional.cross_entropy(
            self.choice(nn.functional.embedding(torch.tensor(states), nodes).flatten(1)), wanted
        )

    @torch.inference_mode()
    def parse(self, words: Sequence[str]) -> Parse:
        leaves = [*self.eval().leaves([words]), self.nothing[0]]
        shifts = torch.tensor([kind == SHIFT for kind, _ in self.transitions])
        heads, relations = [0] * len(words), ["root"] * len(words)
        stack, following = [(0, self.nothing[0])] * TREES, 0
        for _ in range(2 * len(words) - 1):
            scores = self.choice(torch.cat([*(tree for _, tree in stack[-TREES:]), leaves[following]]))
            barred = torch.where(shifts, following == len(words), len(stack) < TREES + 2)
            kind, relation = self.transitions[number := scores.masked_fill(barred, -torch.inf).argmax()]
            if kind == SHIFT:
                stack.append((following, leaves[following]))
                following += 1
                continue
            (dependent, below), (head, above) = stack.pop(-2 if kind == LEFT else -1), stack.pop()
            heads[dependent], relations[dependent] = head + 1, relation
            stack.append((head, self.compose(above, below, number)))
        return Parse(words, heads, relations)

    def save(self, run: Path) -> None:
        save_file(self.state_dict(), run / WEIGHTS_FILE)
        spec = {"entries": self.vocabulary.entries, "transitions": self.transitions}
        (run / SPEC_FILE).write_text(json.dumps(spec), "utf-8")

    @classmethod
    def load(cls, run: Path | None) -> Self:
        if not (run and (run / SPEC_FILE).exists()):
            raise GriceError("Give a parser with --model. Make one with: grice train parser")
        parser = cls(**json.loads((run / SPEC_FILE).read_bytes()))
        parser.load_state_dict(load_file(run / WEIGHTS_FILE))
        return parser
