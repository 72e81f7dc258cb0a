"""Best-of-n sampling, ranked by the cooperation score."""

from dataclasses import replace
from itertools import zip_longest

from chatbot.backends.annotator import LayerError
from chatbot.errors import GriceError
from chatbot.messages import MoveName, utterance_of
from chatbot.policy.drafts import answered
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Generate, Output, Plan, Say, call, made
from chatbot.progress import Progress
from pragmatics import Role, Turn, Utterance

SAMPLE_TEMPERATURE = 0.7  # at least, for the samples after the first


def best_of(turn: TurnReading, step: Generate) -> Plan[Say]:
    """The first sample is the reply that would have been given anyway, and wins a tie. A failure loses no sample."""
    count = turn.settings.best_of
    samples: list[Output] = []
    scores: list[float | None] = []
    try:
        for done in range(count):
            temperature = max(SAMPLE_TEMPERATURE, turn.settings.temperature) if done else None
            progress = Progress("Sampling", done, count)
            samples.append((yield replace(step, is_draft=True, temperature=temperature, progress=progress)))
            scores.append((yield from scores_of(turn, samples[-1].text)).cooperation)
    except GriceError as error:
        if not samples:
            raise
        why = "Samples cannot be ranked" if isinstance(error, LayerError) else "Sampling ended early"
        moves = made(MoveName.OFF, f"{why}. {error}")
    else:
        listed = ", ".join("none" if score is None else f"{score:.2f}" for score in scores)
        moves = made(MoveName.BEST_OF, f"The best of {count} samples, scored {listed}.")
    scored = zip_longest(samples, scores)
    best, _ = max(scored, key=lambda pair: (bool(pair[0].text.strip()), pair[0].is_whole, pair[1] or 0))
    return replace(answered(step, best.text), draft=replace(best, moves=best.moves + moves))


def scores_of(turn: TurnReading, reply: str) -> Plan[Turn]:
    asked = utterance_of(replace(turn.question, attachments=turn.files))
    scored: Turn = yield call("score", messages=[*turn.said[:-1], asked, Utterance(Role.ASSISTANT, reply)])
    return scored
