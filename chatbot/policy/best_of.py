"""Best-of-n sampling, ranked by the cooperation score."""

from dataclasses import replace

from chatbot.backends.annotator import LayerError
from chatbot.errors import GriceError
from chatbot.messages import Move, MoveName, utterance_of
from chatbot.policy.drafts import answered
from chatbot.policy.reading import TurnReading
from chatbot.policy.steps import Generate, Output, Plan, Say, call, made
from chatbot.progress import Progress
from pragmatics import Role, Turn, Utterance

SAMPLE_TEMPERATURE = 0.7  # at least, for the samples after the first


def best_of(turn: TurnReading, step: Generate) -> Plan[Say]:
    """The first sample is the reply that would have been given anyway, and wins a tie. A failure loses no sample."""
    count, scored, moves = turn.settings.best_of, list[tuple[Output, float | None]](), tuple[Move, ...]()
    for done in range(count):
        temperature = max(SAMPLE_TEMPERATURE, turn.settings.temperature) if done else None
        try:
            sample = yield replace(
                step, is_draft=True, temperature=temperature, progress=Progress("Sampling", done, count)
            )
            scored.append((sample, None))
            scored[-1] = (sample, (yield from scores_of(turn, sample.text)).cooperation)
        except GriceError as error:
            if not scored:
                raise
            why = "Samples cannot be ranked" if isinstance(error, LayerError) else "Sampling ended early"
            moves = made(MoveName.OFF, f"{why}. {error}")
            break
    best, _ = max(scored, key=lambda pair: (bool(pair[0].text.strip()), pair[0].is_whole, pair[1] or 0))
    scores = ", ".join("none" if score is None else f"{score:.2f}" for _, score in scored)
    moves = moves or made(MoveName.BEST_OF, f"The best of {count} samples, scored {scores}.")
    return replace(answered(step, best.text), draft=replace(best, moves=best.moves + moves))


def scores_of(turn: TurnReading, reply: str) -> Plan[Turn]:
    asked = utterance_of(replace(turn.question, attachments=turn.files))
    scored: Turn = yield call("score", messages=[*turn.said[:-1], asked, Utterance(Role.ASSISTANT, reply)])
    return scored
