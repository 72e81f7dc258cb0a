"""Answers to questions of fact, word problems and IFEval's instructions. Any other prompt is only timed."""

import re

from pragmatics.text.sentences import words
from training.data.rows import Row
from training.evaluation.answering import answer_each, question_in
from training.evaluation.cooperation.scenarios import Scenario, read_scenario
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
    return question_in(row, lambda reply: names(reply, given if isinstance(given, list) else [given]), FACT_TOKENS)


def names(reply: str, answers: list[object]) -> bool:
    """Whether all the words of one answer are in the reply, in any order: "May 4, 1990" meets "4 May 1990"."""
    wanted = (set(words(str(answer))) - {"a", "an", "the"} for answer in answers)
    return any(one and one <= set(words(reply)) for one in wanted)


def ends_with_number(reply: str, answer: str) -> bool:
    """The result is the boxed number if there is one, or else the last."""
    found = NUMBER.findall((re.findall(r"\\boxed\{(.*?)\}", reply) or [reply])[-1])
    return bool(found) and float(found[-1].replace(",", "")) == float(answer.replace(",", ""))
