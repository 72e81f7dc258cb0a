"""How a model's replies have moved under preference training, by measures that the training did not aim at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pragmatics.text.sentences import words
from training.data.examples import Dialogue
from training.reports.decoding import Reply, answered, surprisals, write_replies
from training.runner.stage import Change, Sample, Stage
from training.runner.weights import Weights


def phrases(text: str, size: int) -> list[tuple[str, ...]]:
    found = words(text)
    return [tuple(found[start : start + size]) for start in range(len(found) - size + 1)]


def diversity(texts: Sequence[str]) -> float:
    """The share of all their pairs of neighbouring words that are different."""
    pairs = [pair for text in texts for pair in phrases(text, 2)]
    return len(set(pairs)) / len(pairs) if pairs else 1.0


@dataclass(frozen=True)
class Drift:
    before: list[Reply]
    after: list[Reply]
    changes: list[Change]
    samples: list[Sample]


def measure_drift(
    stage: Stage, result: Weights, asked: Sequence[Dialogue], also: Callable[[Any], object] | None = None
) -> Drift:
    """`also` is called with the trained model and then with the untrained one, while each is in memory."""
    from training.metrics.overlap import rouge

    prompts = [stage.encoder.prompt(one.prompt) for one in asked]

    def tried(model: Any, others: Sequence[Reply] = ()) -> tuple[list[Reply], list[float]]:
        if also:
            also(model)
        own = write_replies(model, stage.tokenizer, prompts, stage.plan.max_tokens, stage.report)
        return own, surprisals(model, list(map(answered, prompts, (one.tokens for one in others or own))), stage.report)

    after, own = tried(stage.trained(result))
    before, reference = tried(stage.untrained(), after)

    def change(name: str, measure: Callable[[Reply, Dialogue], float]) -> Change:
        return Change(name, list(map(measure, before, asked)), list(map(measure, after, asked)))

    changes = [
        Change("kl", [0] * len(after), [theirs - ours for ours, theirs in zip(own, reference, strict=True)]),
        change("length", lambda reply, _: len(reply.tokens)),
        change("stops", lambda reply, _: float(reply.ended)),
        change("diversity", lambda reply, _: diversity([reply.text])),
    ]
    if all(one.reply for one in asked):
        changes.append(change("rouge1", lambda reply, dialogue: rouge("rouge1", reply.text, dialogue.reply)))
    texts = ([one.text for one in side] for side in (before, after))
    return Drift(before, after, changes, list(map(Sample, (one.prompt[-1].content for one in asked), *texts)))
