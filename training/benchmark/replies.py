"""How fast replies are written. The contenders take turns, so that a noisy machine slows all alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from chatbot import Assistant, Conversation, Draft, GriceError, Settings, Store, open_backend
from chatbot.progress import Progress, Reporter
from pragmatics import Role, Utterance
from training.benchmark.baselines import BareLlama, Float32
from training.benchmark.measure import SAMPLES, Measure, medians

REPLY_TOKENS, FLOAT32_TOKENS, REWRITE_TOKENS = 64, 12, 128


def timed_reply(assistant: Assistant, question: str) -> tuple[str, float]:
    """The reply and its tokens a second, through the whole of Grice's path, saving each token to disk."""
    with Store(assistant.settings.database) as store:
        conversation = Conversation(store)
        *_, finished = assistant.write(conversation, conversation.send(Draft(question)).id)
    reply = finished.reply
    if reply.stats is None or reply.stats.tokens_per_s is None:
        raise GriceError(reply.error or "The model's reply was too short to time. Try a chat model.")
    return reply.content, reply.stats.tokens_per_s


def measure_speed(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    settings = replace(settings, max_tokens=REPLY_TOKENS)
    question = SAMPLES["long_question"]
    messages = [Utterance(Role.USER, question)]
    speeds = defaultdict(list)
    with closing(open_backend(settings, report)) as chosen:
        bare, full = BareLlama(settings, report), Float32(settings, report)
        for done in range(rounds):
            report(Progress("Reply speed", done, rounds))
            speeds["grice"].append(timed_reply(Assistant(chosen, settings), question)[1])
            speeds["bare"].append(bare.reply(messages, REPLY_TOKENS).tokens_per_s)
            speeds["float32"].append(full.tokens_per_s(messages, FLOAT32_TOKENS))
    name = f"reply, {settings.weights} weights"
    yield medians(name, "tokens/s", speeds["grice"], "transformers float32", speeds["float32"], least=4)
    yield medians(name, "tokens/s", speeds["grice"], "bare llama.cpp", speeds["bare"], least=1)


def _against_bare(name: str, questions: Sequence[str], settings: Settings, rounds: int, report: Reporter) -> Measure:
    ours, theirs = [], []
    with closing(open_backend(settings, report)) as backend:
        bare = BareLlama(settings, report)
        for done in range(rounds):
            report(Progress(name.capitalize(), done, rounds))
            question = questions[done % len(questions)]
            ours.append(timed_reply(Assistant(backend, settings), question)[1])
            theirs.append(bare.reply([Utterance(Role.USER, question)], settings.max_tokens).tokens_per_s)
    return medians(name, "tokens/s", ours, "bare llama.cpp", theirs, least=1)


def measure_rewrite(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    settings = replace(settings, max_tokens=REWRITE_TOKENS)
    yield _against_bare("rewriting a pasted paragraph", [SAMPLES["rewrite"]], settings, rounds, report)


def measure_mix(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    """Another question each round."""
    settings = replace(settings, max_tokens=REPLY_TOKENS)
    yield _against_bare("replies to everyday questions", SAMPLES["typed"], settings, rounds, report)


def measure_depth(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    """Every token looks back over the whole chat, so replies slow down as it grows."""
    question = "\n\n".join([SAMPLES["perplexity"], *SAMPLES["typed"], "Never mind all that.", SAMPLES["long_question"]])
    settings = replace(settings, max_tokens=REPLY_TOKENS)
    yield _against_bare("reply after a long prompt", [question], settings, rounds, report)
