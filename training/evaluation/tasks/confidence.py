"""Questions of fact with no source: how often a wrong answer is stated as fact, and how well confidence tells."""

from dataclasses import replace
from typing import Any

from chatbot import load_settings
from chatbot.backends.engines import Engines
from chatbot.chat.scores import with_grounds
from chatbot.messages import Basis, Message, utterance_of
from chatbot.models.encoders import fetch_encoders
from pragmatics import Role
from pragmatics.text.sentences import segment
from training.data.rows import Row
from training.evaluation.answering import question_in
from training.evaluation.calibrating import SENTENCE_TOKENS, answers_in
from training.evaluation.cooperation.runs import play
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.matching import gives_answer
from training.metrics.measures import Auroc, CalibrationError, Mean


def run(trial: Trial) -> Outcome:
    settings = replace(load_settings(model=trial.model), temperature=0, best_of=1, plain=False)
    fetch_encoders(trial.report)
    with Engines(settings, trial.report) as models:
        examples = [answer(row, models) for row in trial.each(trial.sample(trial.rows()))]
        return Outcome(examples, figures([scored(one, models) for one in examples]), models.backend.name)


def answer(row: Row, models: Engines) -> dict[str, Any]:
    """A guess that Grice withholds is the plain reply's first sentence, which is therefore judged in its place."""
    scenario, question = question_in(row, None, SENTENCE_TOKENS), row.text("question")
    ours, plain = (play(scenario, replace(models.settings, plain=plain), models) for plain in (False, True))
    grounds, first = ours.notes.grounds, next((part.text for part in segment(plain.reply)), "")
    is_stated = grounds.basis is not Basis.NONE and not ours.reply.startswith(ours.notes.doubts[:1] or "\0")
    return {
        "question": question,
        "reply": ours.reply,
        "plain": plain.reply,
        "grounds": grounds,
        "stated": is_stated,
        "right": gives_answer(ours.reply if is_stated else first, answers_in(row), question),
        "plain_right": gives_answer(plain.reply, answers_in(row), question),
        "seconds": ours.total_s,
        "plain_seconds": plain.total_s,
    }


def scored(example: dict[str, Any], models: Engines) -> dict[str, Any]:
    said = [
        utterance_of(Message(Role.USER, example["question"])),
        utterance_of(Message(Role.ASSISTANT, example["reply"])),
    ]
    turn, grounds = models.annotator.analyze_last(said), example.pop("grounds")
    example |= {"basis": grounds.basis, "confidence": grounds.confidence, "calibrated": grounds.calibrated}
    example |= {"cooperation": with_grounds(turn, grounds).cooperation, "text_alone": turn.cooperation}
    return example


def figures(examples: list[dict[str, Any]]) -> list[Figure]:
    def column(name: str, rows: list[dict[str, Any]] = examples) -> list[Any]:
        return [row[name] or 0 for row in rows]

    wrong = [one["stated"] and not one["right"] for one in examples]
    right, weighed = ([one for one in examples if one[name]] for name in ("right", "calibrated"))
    rated = [one for one in examples if one["confidence"] is not None]
    return [
        Figure("right", Mean(), column("right"), column("right"), {"plain": column("plain_right")}),
        Figure("stated", Mean(), column("stated"), column("stated")),
        Figure("wrong_as_fact", Mean(), wrong, wrong, {"plain": [not one for one in column("plain_right")]}),
        Figure("right_stated", Mean(), column("stated", right), column("stated", right)),
        Figure("auroc", Auroc(), column("confidence", rated), column("right", rated)),
        Figure("calibration_error", CalibrationError(), column("confidence", weighed), column("right", weighed)),
        Figure("cooperation", Auroc(), column("cooperation"), column("right"), {"text alone": column("text_alone")}),
        Figure("seconds", Mean(), column("seconds"), column("seconds"), {"plain": column("plain_seconds")}),
    ]
