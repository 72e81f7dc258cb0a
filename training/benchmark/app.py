"""The real app, timed from outside: its start, the wait after Enter, and its memory."""

import itertools
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chatbot import Conversation, Draft, GriceError, Message, Settings, Store
from chatbot.messages import FinishReason
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Progress, Reporter
from chatbot.settings import save_setting
from pragmatics import Utterance
from training.benchmark.baselines import BareLlama, gguf_file
from training.benchmark.measure import SAMPLES, Measure, medians
from training.benchmark.terminal import GRICE, Terminal

KEY_INTERVAL_S = 0.1  # 120 words a minute, with no pause before Enter
LAST_WORDS = "Goodbye"
MEMORY_LIMIT_GB = 4
PROCESSES = 3  # the app, llama.cpp, and the pragmatics layer, which starts once the model has loaded


def _saved_chat(store: Store, exchanges: int) -> Conversation:
    conversation = Conversation(store)
    said = [
        *itertools.islice(itertools.cycle(SAMPLES["exchanges"]), exchanges - 1),
        ("That is all for now.", LAST_WORDS),
    ]
    for question, answer in said:
        conversation.update(conversation.send(Draft(question)).id, content=answer, finish_reason=FinishReason.STOP)
    return conversation


def _run(command: Sequence[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def _until_usable(settings: Settings, shown: str, *arguments: str) -> float:
    """Until `shown` is on screen and a key typed then has appeared."""
    with Terminal(settings, *arguments) as terminal:
        terminal.wait_for(shown)
        terminal.output.clear()
        terminal.type("§")
        terminal.wait_for("§")
        return time.perf_counter() - terminal.began


def measure_start(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    gguf_file(settings, report)
    save_setting(settings, "theme", settings.theme)  # most users have a settings file to read
    with Store(settings.database) as store:
        long_chat = _saved_chat(store, 250).chat.id
    times = defaultdict(list)
    for done in range(2 * rounds):
        report(Progress("Starting", done, 2 * rounds))
        times["import"].append(_run([sys.executable, "-c", "import textual.app"]))
        times["first usable screen"].append(_until_usable(settings, "ctrl+j"))
        times["--help"].append(_run([*GRICE, "--help"]))
        times["starting in a chat of 500 messages"].append(_until_usable(settings, LAST_WORDS, "--chat", long_chat))
        with Store(settings.database) as store:  # or the next round would find its key already there
            for conversation in (Conversation(store), Conversation.open(store, long_chat)):
                conversation.save_draft(Draft())
    baseline = times.pop("import")
    for name, values in times.items():
        yield medians(name, "s", values, "import textual.app", baseline, most=3)


def measure_chat(settings: Settings, rounds: int, report: Reporter) -> Iterator[Measure]:
    settings = replace(settings, max_tokens=16)
    fetch_encoders(report)
    report(Progress("Reading 19 turns"))
    bare = BareLlama(settings, report)
    ours, theirs, memory = [], [], []
    with Store(settings.database) as store:
        chat_id = _saved_chat(store, 19).chat.id
        with Terminal(settings, "--chat", chat_id) as terminal:
            terminal.wait_until(lambda: len(terminal.family()) == PROCESSES)
            for done, typed in enumerate(itertools.islice(itertools.cycle(SAMPLES["typed"]), rounds)):
                report(Progress("Typing", done, rounds))
                terminal.wait_until_idle()
                ours.append(_type_and_send(terminal, store, chat_id, typed))
                memory.append(sum(process.memory_info().rss for process in terminal.family()) / 1e9)
                terminal.wait_until_idle()
                *history, question, _ = (
                    Utterance(message.role, message.content) for message in store.messages(chat_id)
                )
                bare.reply([*history, replace(question, content="")], 2)  # its cache now holds the history
                theirs.append(bare.reply([*history, question], 2).first_token_s)
    yield medians("Enter to first token, from turn 20", "s", ours, "bare llama.cpp", theirs, most=0.4)
    yield Measure("memory while chatting", "GB", max(memory), "the limit", MEMORY_LIMIT_GB, len(memory), most=1)


def _type_and_send(terminal: Terminal, store: Store, chat_id: str, text: str) -> float:
    before = len(store.messages(chat_id))

    def reply() -> Message | None:
        return next(iter(store.messages(chat_id)[before + 1 :]), None)

    for key in text:
        terminal.type(key)
        time.sleep(KEY_INTERVAL_S)
    terminal.type("\r")
    sent = time.perf_counter()
    # A token is saved just before it is shown. Looking costs the model time, so it is done sparingly.
    while not ((message := reply()) and (message.content or message.finish_reason)):
        terminal.wait_until(lambda: terminal.process.poll() is None)
        time.sleep(0.02)
    waited = time.perf_counter() - sent
    if message.error:
        raise GriceError(message.error)
    terminal.wait_until(lambda: (message := reply()) and message.finish_reason)
    return waited
