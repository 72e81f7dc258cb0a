"""A Bradley-Terry reward model: the loss is −log σ(r(chosen) − r(rejected) + the log-odds from length alone)."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from transformers import AutoModelForSequenceClassification
from trl import RewardConfig, RewardTrainer

from chatbot.backends.batching import by_length
from chatbot.errors import GriceError
from chatbot.models.names import is_reward_model
from chatbot.progress import Reporter, counting, unreported
from pragmatics import Role, Utterance
from training.data.corpus import longer_wins, win
from training.data.examples import Pair
from training.data.tokens import DialogueEncoder
from training.reports.decoding import READ_TOKENS, inputs_of
from training.reports.drift import only_length
from training.runner.folder import read_metrics
from training.runner.precision import placed
from training.runner.stage import Change, Encoded, Sample, Stage
from training.runner.weights import Weights
from training.stages.length import length_odds

CENTRING = 0.01  # the weight of a pull towards rewards around zero, which the loss itself leaves free
SPARE_POSITIONS = 2  # RoBERTa counts so many that it cannot use


def head_options(tokenizer: Any) -> dict[str, Any]:
    """A decoder scores the last token that is not padding, so it must be told the same one each time."""
    return {"num_labels": 1, "pad_token_id": tokenizer.pad_token_id, "ignore_mismatched_sizes": True}


def scored_tokens(
    encoder: DialogueEncoder, prompt: Sequence[Utterance], reply: str, most: int
) -> tuple[list[int], bool]:
    """The tokens, and whether they were cut. A reward is needed for any reply, so a long dialogue loses its start."""
    tokens, _ = encoder.dialogue([*prompt, Utterance(Role.ASSISTANT, reply)])
    return (tokens, False) if len(tokens) <= most else ([tokens[0], *tokens[1 - most :]], True)


@torch.inference_mode()
def score_tokens(model: Any, rows: Sequence[Sequence[int]], report: Reporter) -> list[float]:
    found: dict[int, float] = {}
    for batch in counting("Scoring", list(by_length(list(map(len, rows)), READ_TOKENS)), report):
        inputs = inputs_of([rows[place] for place in batch], model.config.pad_token_id, model.device)
        found.update(zip(batch, model(**inputs).logits[:, 0].tolist(), strict=True))
    return [found[place] for place in range(len(rows))]


def wins(chosen: Sequence[float], rejected: Sequence[float]) -> list[float]:
    return [win(one, other) for one, other in zip(chosen, rejected, strict=True)]


def find_reward_model(name: str, report: Reporter) -> Weights:
    weights = Weights.find(name, report)
    classifier = "SequenceClassification" in str(weights.config.architectures) and weights.config.num_labels == 1
    if not (is_reward_model(weights.adapter) if weights.adapter else classifier):
        raise GriceError(f"{name} is not a reward model. Make one with: grice train reward")
    return weights


class RewardModel:
    """A run of this stage, or any model that gives a dialogue one score."""

    def __init__(self, name: str, report: Reporter) -> None:
        weights = find_reward_model(name, report)
        self._encoder = DialogueEncoder(weights.name, weights.chat_tokenizer())
        trained = (read_metrics(weights.adapter or weights.folder) or {}).get("max_length")
        self._most = trained or getattr(weights.config, "max_position_embeddings", 2**20) - SPARE_POSITIONS
        self._model = placed(weights.load(AutoModelForSequenceClassification, **head_options(self._encoder.tokenizer)))

    def score(self, answers: Sequence[tuple[Sequence[Utterance], str]], report: Reporter = unreported) -> list[float]:
        rows = [scored_tokens(self._encoder, prompt, reply, self._most)[0] for prompt, reply in answers]
        return score_tokens(self._model, rows, report)


class Reward(Stage):
    lora_rate = 3e-4
    curves = ("loss", "accuracy")

    @property
    def max_length(self) -> int:
        return min(self.plan.max_length, getattr(self.config, "max_position_embeddings", 2**20) - SPARE_POSITIONS)

    def encode_one(self, example: Pair) -> Encoded:
        (chosen, cut), (rejected, cut_too) = (
            scored_tokens(self.encoder, example.prompt, reply, self.max_length)
            for reply in (example.chosen, example.rejected)
        )
        record = {"chosen_ids": chosen, "rejected_ids": rejected}
        return Encoded(record, (len(chosen), len(rejected)), example, cut or cut_too)

    def shown(self, encoded: Encoded) -> Sequence[tuple[str, bool]]:
        sides = ((side, self.tokenizer.decode(encoded.record[f"{side}_ids"])) for side in ("chosen", "rejected"))
        return [run for side, text in sides for run in ((f"{side}: ", False), (text, True), ("\n", False))]

    def trainable(self) -> Any:
        transformers.set_seed(self.plan.seed)
        model, heads = self.start.bare(AutoModelForSequenceClassification, **head_options(self.tokenizer))
        return self.start.adapted(model, "SEQ_CLS", self.plan.rank, heads)

    def untrained(self) -> Any:
        return placed(self.trainable())

    def trained(self, weights: Weights) -> Any:
        return placed(weights.load(AutoModelForSequenceClassification, **head_options(self.tokenizer)))

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        config = RewardConfig(
            **arguments, max_length=None, pad_to_multiple_of=None, center_rewards_coefficient=CENTRING
        )
        rows = rows.add_column("margin", [-odds for odds in length_odds([one.example for one in self.training])])
        return RewardTrainer(model, config, train_dataset=rows, processing_class=self.tokenizer)

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        sides = [[one.record[side] for one in self.held_out] for side in ("chosen_ids", "rejected_ids")]

        def tried(model: Any) -> list[float]:
            return wins(*(score_tokens(model, side, self.report) for side in sides))

        before, after = tried(self.untrained()), tried(self.trained(result))
        longer = [longer_wins(one.example) for one in self.held_out]
        against = [place for place, won in enumerate(longer) if not won]
        changes = [
            Change("accuracy", before, after, baselines={"the longer reply wins": longer}, groups=self.groups),
            Change("accuracy_when_shorter_won", [before[one] for one in against], [after[one] for one in against]),
        ]
        self.warnings += only_length(changes[0], [one - 0.5 for one in longer])
        return changes, []
