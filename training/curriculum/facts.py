"""Ask a model questions of fact, to teach it to doubt the answers that it does not know (as in R-Tuning)."""

from collections.abc import Sequence

import numpy as np
from transformers import AutoModelForCausalLM

from chatbot.policy.phrases import reply as said
from chatbot.progress import Reporter
from pragmatics.text.grammar.tokens import tokenize
from pragmatics.text.sentences import segment
from training.data.examples import Problem
from training.data.tokens import DialogueEncoder
from training.metrics.matching import is_doubtful
from training.reports.decoding import answered, surprisals, write_replies
from training.runner.precision import placed
from training.runner.weights import Weights
from training.stages.verifiable import is_right

ANSWER_TOKENS = 32
SURE = 0.35  # the share of its answers that it goes on stating, beside those that are right


def own_answers(model_name: str, problems: Sequence[Problem], report: Reporter) -> list[str]:
    """The first sentence of each greedy answer, as a guess if it is wrong and not among the likeliest.

    The probabilities are a denser signal than right and wrong alone, of which a small model has few of the first.
    An answer that does not end in time is empty.
    """
    weights = Weights.find(model_name, report)
    encoder, model = DialogueEncoder(weights.name, weights.chat_tokenizer()), placed(weights.load(AutoModelForCausalLM))
    prompts = [encoder.prompt(one.prompt) for one in problems]
    replies = write_replies(model, encoder.tokenizer, prompts, ANSWER_TOKENS, report, temperature=0)
    parts = [segment(reply.text) for reply in replies]
    texts = [
        found[0].text if found and (found[1:] or reply.ended) else ""
        for found, reply in zip(parts, replies, strict=True)
    ]
    tokens = [encoder.reply(text)[:-1] for text in texts]
    losses = np.array(surprisals(model, list(map(answered, prompts, tokens)), report))
    bar = np.quantile([loss for loss, text in zip(losses, texts, strict=True) if text] or [0], SURE)
    return [
        worded(text, not text or loss <= bar or is_right(problem, text))
        for problem, text, loss in zip(problems, texts, losses, strict=True)
    ]


def worded(sentence: str, is_sure: bool) -> str:
    if is_doubtful(sentence) or sentence.startswith("I'm sorry"):
        return said("unknown")
    if is_sure:
        return sentence
    is_common = (first := tokenize(sentence)[0]).isa("closed") and first.word != "i"
    return said("unsure") + (sentence[0].lower() + sentence[1:] if is_common else sentence)
