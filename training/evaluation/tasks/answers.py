"""Answers to questions of fact, word problems and IFEval's instructions. Any other prompt is only timed."""

from training.data.examples import answers_of
from training.data.rows import Row
from training.evaluation.answering import answer_each, question_in
from training.evaluation.cooperation.scenarios import Scenario, read_scenario
from training.evaluation.trial import Outcome, Trial
from training.metrics.matching import NUMBER, ends_with_number, gives_answer

FACT_TOKENS, WORKING_TOKENS, OPEN_TOKENS = 48, 384, 200


def run(trial: Trial) -> Outcome:
    return answer_each(trial, trial.sample(list(filter(None, map(scenario_of, trial.rows())))))


def scenario_of(row: Row) -> Scenario | None:
    """None for an instruction that code cannot check."""
    if row.fields.keys() & {"instruction_id_list", "checks"}:
        return read_scenario(row)
    answers, listed = answers_of(row)
    if not answers:
        return question_in(row, None, OPEN_TOKENS)
    if not listed and NUMBER.fullmatch(answers[0]):
        return question_in(row, lambda reply: ends_with_number(reply, answers[0]), WORKING_TOKENS)
    return question_in(row, lambda reply: gives_answer(reply, answers, row.text("question")), FACT_TOKENS)
