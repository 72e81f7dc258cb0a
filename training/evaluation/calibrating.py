"""Fit a model's confidence to questions whose answers are known."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from chatbot.backends.engines import Engines
from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.messages import Message
from chatbot.models.encoders import fetch_encoders
from chatbot.policy.confidence import SIGNS, Weights, read_weights, signs
from chatbot.policy.loop import Options, Reply
from chatbot.policy.moves.doubt import probe
from chatbot.policy.reading import TurnReading, read_turn
from chatbot.policy.rules.counts import Sentences
from chatbot.policy.steps import Generate, Output, Plan
from chatbot.progress import Reporter, counting
from chatbot.settings import Settings
from pragmatics import Role
from pragmatics.text.memo import Memo
from pragmatics.text.sentences import segment
from training.data.rows import Row
from training.evaluation.outputs import texts_of
from training.metrics.matching import gives_answer
from training.metrics.measures import Auroc, CalibrationError

SENTENCE_TOKENS = 64
FEWEST = 10  # right answers, and wrong ones
FOLDS = 5


@dataclass(frozen=True)
class Answered:
    sentence: str
    signs: dict[str, float]
    is_right: bool


@dataclass(frozen=True)
class Calibration:
    """The figures are cross-validated."""

    model: str
    n: int
    right: int
    auroc: float
    calibration_error: float
    weights: Weights


def calibrate(rows: Sequence[Row], settings: Settings, report: Reporter) -> Calibration:
    """The weights are saved in `settings.calibration`, beside those of other models."""
    saved = read_weights(settings.calibration)
    questions = [(row.text("question"), answers_in(row)) for row in rows]
    if len(questions) < 2 * FEWEST:
        raise GriceError(f"There are {len(questions)} questions, and at least {2 * FEWEST} are needed. Give more.")
    fetch_encoders(report)
    with Engines(replace(settings, think=False), report) as models:
        answered = [answer(*question, models) for question in counting("Calibrating", questions, report)]
        fitted = fit(models.backend.name, answered)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(settings.calibration) as scratch:
        scratch.write_text(json.dumps(saved | {fitted.model: fitted.weights}, indent=2) + "\n", "utf-8")
    return fitted


def answers_in(row: Row) -> list[str]:
    given = row.find("answers", "answer")
    return [str(given)] if isinstance(given, int | float) else texts_of(row, "answers", "answer")


def answer(question: str, answers: Sequence[str], models: Engines) -> Answered:
    options = Options(models.settings)
    with Memo().in_use():
        turn = read_turn([Message(Role.USER, question)], options.settings, options.persona, options.now, models)
        found: list[tuple[str, dict[str, float]]] = []
        list(Reply(turn, options, models).follow(_weighed(turn, found)))
        return Answered(*found[0], gives_answer(found[0][0], answers, question))


def _weighed(turn: TurnReading, found: list[tuple[str, dict[str, float]]]) -> Plan[None]:
    short = yield from probe(turn)
    step = Generate(turn.text, rules=(Sentences(most=1),), max_tokens=SENTENCE_TOKENS, temperature=0)
    output: Output = yield replace(step, is_draft=True, logprobs=True)
    if output.text.strip() and not output.tokens:
        raise GriceError(f"{turn.backend.name} gives no log-probabilities, so its confidence cannot be estimated.")
    sentence = next((part.text for part in segment(output.text)), "")
    found.append((sentence, signs(turn.text, sentence, output.tokens, short)))


def fit(model: str, answered: Sequence[Answered]) -> Calibration:
    values = np.array([[one.signs[name] for name in SIGNS] for one in answered])
    right = np.array([one.is_right for one in answered], dtype=int)
    if not FEWEST <= right.sum() <= len(right) - FEWEST:
        raise GriceError(
            f"{model} got {right.sum()} of {len(right)} right, and {FEWEST} right and {FEWEST} wrong are needed. "
            "Give more questions with --data, both easy and hard."
        )
    regression = LogisticRegression(C=3)
    held_out = cross_val_predict(regression, values, right, cv=FOLDS, method="predict_proba")[:, 1]
    regression.fit(values, right)
    weights = dict(
        zip(("bias", *SIGNS), np.r_[regression.intercept_, regression.coef_[0]].round(4).tolist(), strict=True)
    )
    auroc, error = (round(kind().measure(held_out, right), 4) for kind in (Auroc, CalibrationError))
    return Calibration(model, len(right), int(right.sum()), auroc, error, weights)
