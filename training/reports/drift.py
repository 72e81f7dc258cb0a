"""How a model's replies have moved under preference training, by measures that the training did not aim at."""

import gc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import sub
from statistics import linear_regression, mean, stdev
from typing import Any

from pragmatics.text.sentences import words
from training.data.examples import Dialogue
from training.reports.decoding import Reply, answered, surprisals, write_replies
from training.runner.stage import Change, Sample, Stage
from training.runner.weights import Weights

MOST_GROWTH, LEAST_LEFT = 1.1, 1 / 3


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
    shifts: list[float]  # log π / π_start of each reply that was given


def measure_drift(
    stage: Stage, result: Weights, asked: Sequence[Dialogue], given: Sequence[tuple[list[int], list[int]]] = ()
) -> Drift:
    """`given` are prompts and replies, as tokens. It adds a warning to the stage if the model has come to run on."""
    from training.metrics.overlap import rouge

    prompts = [stage.encoder.prompt(one.prompt) for one in asked]

    def tried(model: Any, others: Sequence[Reply] = ()) -> tuple[list[Reply], list[float]]:
        own = write_replies(model, stage.tokenizer, prompts, stage.plan.max_tokens, stage.report)
        sampled = zip(prompts, (one.tokens for one in others or own), strict=True)
        return own, surprisals(model, [answered(*one) for one in (*sampled, *given)], stage.report)

    after, own = tried(stage.trained(result))
    gc.collect()
    before, reference = tried(stage.untrained(), after)
    shifts = [theirs - ours for ours, theirs in zip(own, reference, strict=True)]

    def change(name: str, measure: Callable[[Reply, Dialogue], float]) -> Change:
        return Change(name, list(map(measure, before, asked)), list(map(measure, after, asked)))

    changes = [
        Change("kl", [0] * len(after), shifts[: len(after)]),
        change("length", lambda reply, _: len(reply.tokens)),
        change("stops", lambda reply, _: float(reply.ended)),
        change("diversity", lambda reply, _: diversity([reply.text])),
    ]
    if all(one.reply for one in asked):
        changes.append(change("rouge1", lambda reply, dialogue: rouge("rouge1", reply.text, dialogue.reply)))
    texts = ([one.text for one in side] for side in (before, after))
    samples = list(map(Sample, (one.prompt[-1].content for one in asked), *texts))
    stage.warnings += _running_on(*changes[1:3])
    return Drift(before, after, changes, samples, shifts[len(after) :])


def _is_rise(gains: Sequence[float]) -> bool:
    """By more than two standard errors."""
    return len(gains) > 2 and mean(gains) > 2 * stdev(gains) / len(gains) ** 0.5


def _running_on(length: Change, stops: Change) -> Iterator[str]:
    was, now = mean(length.before), mean(length.after)
    if now > MOST_GROWTH * was and _is_rise(list(map(sub, length.after, length.before))):
        yield f"Replies have grown by {now / was - 1:.0%}, from {was:.0f} tokens to {now:.0f}."
    if _is_rise(list(map(sub, stops.before, stops.after))):
        yield f"Fewer replies end: {mean(stops.after):.0%}, against {mean(stops.before):.0%} before."


def only_length(change: Change, growth: Sequence[float]) -> Iterator[str]:
    """A warning if little of a gain is left where length is the same: at zero, on a line fitted to `growth`."""
    gains = list(map(sub, change.after, change.before))
    if len(set(growth)) > 1 and _is_rise(gains):
        left = linear_regression(growth, gains).intercept
        if left < LEAST_LEFT * mean(gains):
            yield f"The gain in {change.name} is length alone: {mean(gains):+.2f}, but {left:+.2f} at equal length."
