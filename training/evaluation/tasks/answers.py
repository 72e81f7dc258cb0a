"""Answers to questions of fact, word problems and IFEval's instructions. Any other prompt is only timed."""

import re

from training.data.rows import Row
from training.evaluation.answering import answer_each, question_in
from training.evaluation.cooperation.scenarios import Scenario, read_scenario
from training.evaluation.matching import gives_answer
from training.evaluation.trial import Outcome, Trial

FACT_TOKENS, WORKING_TOKENS, OPEN_TOKENS = 48, 384, 200
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def run(trial: Trial) -> Outcome:
    return answer_each(trial, trial.sample(list(filter(None, map(_scenario, trial.rows())))))


def _scenario(row: Row) -> Scenario | None:
    """None for an instruction that code cannot check."""
    if "instruction_id_list" in row.fields:
        return read_scenario(row)
    if (given := row.find("answers", "answer")) is None:
        return question_in(row, None, OPEN_TOKENS)
    if NUMBER.fullmatch(str(given)):
        return question_in(row, lambda reply: ends_with_number(reply, str(given)), WORKING_TOKENS)
    answers = given if isinstance(given, list) else [given]
    return question_in(row, lambda reply: gives_answer(reply, answers, row.text("question")), FACT_TOKENS)


def ends_with_number(reply: str, answer: str) -> bool:
    """The result is the boxed number if there is one, or else the last."""
    found = NUMBER.findall((re.findall(r"\\boxed\{(.*?)\}", reply) or [reply])[-1])
    return bool(found) and float(found[-1].replace(",", "")) == float(answer.replace(",", ""))
