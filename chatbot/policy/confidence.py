"""The chance that an answer from the model's memory is right: a logistic regression on its log-probabilities."""

import json
import math
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from chatbot.backends.protocol import Token
from chatbot.errors import GriceError
from chatbot.messages import Basis, Grounds
from chatbot.settings import Settings
from pragmatics.text.sentences import WORD, count_words
from pragmatics.text.vocabulary import share_in, stems

SHIPPED = Path(__file__).with_name("calibration.json")
SIGNS = ("sentence", "new_words", "probe", "agreement", "question_length", "asks_who", "is_recent")
RECENT = re.compile(r"(?i)\b(?:last|most|current\w*|new|now|latest|season|episode|20\d\d)\b")
UNLIKELY = -5.0  # the log-probability that an empty answer counts as

Weights = Mapping[str, float]


def weights_for(model: str, settings: Settings) -> Weights | None:
    """The user's own outrank those that ship. None for a model that nobody has calibrated."""
    return None if settings.think else (read_weights(SHIPPED) | read_weights(settings.calibration)).get(model)


def read_weights(file: Path) -> dict[str, Weights]:
    try:
        saved = json.loads(file.read_bytes()) if file.exists() else {}
        return {model: {name: float(one[name]) for name in ("bias", *SIGNS)} for model, one in saved.items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise GriceError(f"{file} is damaged. Delete it, and run grice calibrate again.") from error


def logprobs_of(tokens: Iterable[Token], spans: Sequence[tuple[int, int]]) -> list[float]:
    """Of the tokens that overlap any of these spans of their text. One that was copied is taken as certain."""
    found, end = [], 0
    for token in tokens:
        start, end = end, end + len(token.text)
        if any(start < high and low < end for low, high in spans):
            found.append(token.logprob or 0.0)
    return found


def _of_new_words(question: str, tokens: Sequence[Token], start: int, end: int) -> list[float]:
    asked, words = stems(question), WORD.finditer("".join(token.text for token in tokens), start, end)
    return logprobs_of(tokens, [word.span() for word in words if stems(word[0]) - asked])


def _span_of(sentence: str, tokens: Sequence[Token]) -> tuple[int, int]:
    """Thinking may come before it. If it was restyled, all the tokens stand for it."""
    text = "".join(token.text for token in tokens)
    start = text.rfind(sentence)
    return (start, start + len(sentence)) if start >= 0 else (0, len(text))


def signs(question: str, sentence: str, tokens: Sequence[Token], probe: Sequence[Token]) -> dict[str, float]:
    """`probe` is the model's answer in a few words, asked for apart. Square roots tame the long tails."""
    span, short = _span_of(sentence, tokens), stems("".join(token.text for token in probe)) - stems(question)
    return {
        "sentence": math.sqrt(-statistics.fmean(logprobs_of(tokens, [span]) or [UNLIKELY])),
        "new_words": math.sqrt(-statistics.fmean(_of_new_words(question, tokens, *span) or [0])),
        "probe": math.sqrt(-sum([token.logprob or 0.0 for token in probe] or [UNLIKELY])),
        "agreement": share_in(short, stems(sentence)) if short else 0.0,
        "question_length": math.log(max(4, min(16, count_words(question)))),
        "asks_who": float(bool(re.search(r"(?i)\bwho\b", question))),
        "is_recent": float(bool(RECENT.search(question))),
    }


def chance(weights: Weights, found: Mapping[str, float]) -> float:
    return 0.5 + 0.5 * math.tanh((weights["bias"] + sum(weights[name] * found[name] for name in SIGNS)) / 2)


def uncalibrated(question: str, tokens: Sequence[Token], sentence: str = "") -> Grounds:
    """The geometric mean of the probabilities of the words that the question lacks. It ranks, but is no chance."""
    span = _span_of(sentence or "".join(token.text for token in tokens), tokens)
    logprobs = _of_new_words(question, tokens, *span) or logprobs_of(tokens, [span])
    return Grounds(Basis.MODEL, math.exp(statistics.fmean(logprobs)) if logprobs else None)
