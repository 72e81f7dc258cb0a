"""Chat models alone, with no layer, on prompts that code can check. They answer greedily, many prompts at once."""

import time
from collections.abc import Iterator, Sequence

from transformers import AutoModelForCausalLM

from chatbot.errors import GriceError
from chatbot.messages import utterance_of
from training.data.tokens import DialogueEncoder
from training.evaluation.answering import UNCHECKED
from training.evaluation.tasks.answers import scenario_of
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.matching import is_doubtful
from training.metrics.measures import Mean
from training.reports.decoding import write_replies
from training.runner.precision import placed
from training.runner.weights import Weights


def measure_chat_models(names: Sequence[str], trial: Trial) -> Iterator[Outcome]:
    """`gain` is in `right`, over the first model, so that its interval is a paired one."""
    scenarios = trial.sample([one for one in map(scenario_of, trial.rows()) if one and one.kind != UNCHECKED])
    if not scenarios:
        raise GriceError(f"No row of {trial.data} has answers or instructions to check. See docs/training.md.")
    asked = [list(map(utterance_of, one.transcript.messages)) for one in scenarios]
    most = max(one.max_tokens for one in scenarios)
    first: list[bool] = []
    for weights in [Weights.find(name, trial.report) for name in names]:
        encoder = DialogueEncoder(weights.name, weights.chat_tokenizer())
        model, prompts = placed(weights.load(AutoModelForCausalLM)), list(map(encoder.prompt, asked))
        began = time.perf_counter()
        replies = write_replies(model, encoder.tokenizer, prompts, most, trial.report, temperature=0)
        seconds = time.perf_counter() - began
        del model
        right = [not one.check(reply.text) for one, reply in zip(scenarios, replies, strict=True)]
        first = first or right
        columns: dict[str, Sequence[float]] = {"right": right, "gain": list(map(int.__sub__, right, first))}
        if all(one.kind == "checked" for one in scenarios):
            stated = [(ok, not is_doubtful(reply.text)) for ok, reply in zip(right, replies, strict=True)]
            columns["right_as_fact"] = [ok and plainly for ok, plainly in stated]
            columns["wrong_as_fact"] = [plainly and not ok for ok, plainly in stated]
        columns |= {"length": [len(one.tokens) for one in replies], "stops": [one.ended for one in replies]}
        examples = [
            {"question": said[-1].content, "reply": reply.text, "right": ok}
            for said, reply, ok in zip(asked, replies, right, strict=True)
        ]
        yield Outcome(examples, [Figure(name, Mean(), one, one) for name, one in columns.items()], seconds=seconds)
