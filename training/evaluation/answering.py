"""A chat model's greedy answers through Grice: the share that are right, and the seconds that each takes."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from chatbot import load_settings, open_backend
from chatbot.backends.annotator import Annotator
from chatbot.backends.engines import Engines
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import counting
from chatbot.settings import Settings
from chatbot.transcripts.records import from_record
from chatbot.transcripts.transcript import MalformedError
from training.data.rows import Row
from training.evaluation.cooperation.runs import Replaying, Run, play
from training.evaluation.cooperation.scenarios import Scenario
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean

UNCHECKED = "unchecked"


def question_in(row: Row, is_right: Callable[[str], bool] | None, tokens: int) -> Scenario:
    try:
        chat = from_record({"messages": row.find("messages") or [{"role": "user", "content": row.text("question")}]})
    except MalformedError as error:
        raise row.fault(str(error)) from error
    if is_right is None:
        return Scenario(row.find("id"), UNCHECKED, chat, lambda reply: [], tokens)
    return Scenario(row.find("id"), "checked", chat, lambda reply: [] if is_right(reply) else ["wrong"], tokens)


def _prepared(trial: Trial) -> Settings:
    settings = replace(load_settings(model=trial.model), temperature=0, best_of=1)
    fetch_encoders(trial.report)
    return settings


def on_and_off(trial: Trial, scenarios: Sequence[Scenario]) -> tuple[str, list[tuple[Run, Run]]]:
    """The model's name, and each scenario's run with the layer and then without."""
    settings, annotator, runs = _prepared(trial), Annotator(), []
    with closing(open_backend(settings, trial.report)) as model:
        for one in counting("Evaluating", scenarios, trial.report):
            with Engines(settings, annotator=annotator, backend=Replaying(model, None, replay=True)) as models:
                off, on = (play(one, replace(settings, plain=plain), models) for plain in (True, False))
            runs.append((on, off))
        return model.name, runs


def answer_each(trial: Trial, scenarios: Sequence[Scenario]) -> Outcome:
    settings = _prepared(trial)
    with Engines(settings, trial.report) as models:
        runs = [(one, play(one, settings, models)) for one in counting("Evaluating", scenarios, trial.report)]
        name = models.backend.name
    examples = [
        {"id": one.id, "question": one.transcript.messages[-1].content, "reply": run.reply, "failed": run.failed}
        for one, run in runs
    ]
    right = [not run.failed for one, run in runs if one.kind != UNCHECKED]
    seconds = [run.total_s for _, run in runs]
    return Outcome(examples, [Figure("right", Mean(), right, right), Figure("seconds", Mean(), seconds, seconds)], name)
