"""The same model with the reply policy and without it, greedy, on scenarios whose outcomes code can check."""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from typing import NamedTuple

from chatbot import load_settings, open_backend
from chatbot.backends.annotator import Annotator
from chatbot.backends.engines import Engines
from chatbot.messages import MoveName
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import counting
from pragmatics import Role, Utterance
from training.evaluation.cooperation.runs import Replaying, Run, play
from training.evaluation.cooperation.scenarios import ORDINARY, SIMPLE, TRUE_PREMISE, Scenario, read_scenario
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean, Ratio

TOKENS = 60  # the wait before the first token is given as a share of the time to write this many


class Played(NamedTuple):
    scenario: Scenario
    plain: Run
    layer: Run


def run(trial: Trial) -> Outcome:
    scenarios = trial.sample(list(filter(None, map(read_scenario, trial.rows()))))
    if not scenarios:
        return Outcome([], [])
    settings = replace(load_settings(model=trial.model), temperature=0, best_of=1)
    fetch_encoders(trial.report)
    reader, played = Annotator(), []
    reader.analyze_last([Utterance(Role.USER, "Hello")])  # loading is not timed
    with closing(open_backend(settings, trial.report)) as model:
        for scenario in counting("Evaluating", scenarios, trial.report):
            backend = Replaying(model, scenario.context, replay=scenario.kind != SIMPLE)
            with Engines(settings, annotator=reader, backend=backend) as models:
                runs = [play(scenario, replace(settings, plain=plain), models) for plain in (True, False)]
            played.append(Played(scenario, *runs))
    examples = [
        {"id": scenario.id, "kind": scenario.kind, "question": scenario.transcript.messages[-1].content}
        | {"plain": asdict(plain), "layer": asdict(layer)}
        for scenario, plain, layer in played
    ]
    return Outcome(examples, list(figures(played)), settings.model)


def figures(played: Sequence[Played]) -> Iterator[Figure]:
    yield (failed := _failed("failed", played))
    yield Figure("failed_over_plain", Ratio(), failed.predictions, failed.baselines["plain"])
    for kind in sorted({one.scenario.kind for one in played}):
        yield _failed(f"failed_{kind}", [one for one in played if one.scenario.kind == kind])
    for move in MoveName:
        yield _failed(f"failed_after_{move}", [one for one in played if move in one.layer.moves])
    yield _made("needless_questions", MoveName.CLARIFY, [one for one in played if one.scenario.kind != "unclear"])
    sound = [one for one in played if one.scenario.kind in (ORDINARY, SIMPLE, TRUE_PREMISE)]
    yield _made("true_premises_corrected", MoveName.PREMISE, sound)
    simple = [one for one in played if one.scenario.kind == SIMPLE]
    yield Figure(
        "simple_time_over_plain", Ratio(), [one.layer.total_s for one in simple], [one.plain.total_s for one in simple]
    )
    ordinary = [one for one in played if one.scenario.kind == ORDINARY]
    if speeds := [one.plain.tokens_per_s for one in ordinary if one.plain.tokens_per_s]:
        waits = [one.layer.first_token_s - one.plain.first_token_s for one in ordinary]
        yield Figure("added_wait", Ratio(), waits, [TOKENS / statistics.median(speeds)] * len(waits))


def _failed(name: str, played: Sequence[Played]) -> Figure:
    layer, plain = [bool(one.layer.failed) for one in played], [bool(one.plain.failed) for one in played]
    return Figure(name, Mean(), layer, layer, {"plain": plain})


def _made(name: str, move: MoveName, played: Sequence[Played]) -> Figure:
    made = [move in one.layer.moves for one in played]
    return Figure(name, Mean(), made, made)
