"""Work grows no faster than the job. It is counted, not timed: Python's calls, SQLite's steps and peak memory."""

import cProfile
import io
import json
import tracemalloc

import pytest

from chatbot import Conversation, Settings, Store
from chatbot.transcripts.importing import import_transcripts
from chatbot.transcripts.markdown import to_markdown
from chatbot.transcripts.reading import read_transcripts
from chatbot.transcripts.records import to_record
from tests.support.scripted import ScriptedBackend, ask

SIZE, GROWTH = 100, 4
# The most that work may grow when the job does by GROWTH. Quadratic work would come near 16.
# Even constant work varies, with the state of the search index.
CONSTANT, LINEAR = 2, 1.2 * GROWTH
STEPS_A_TICK = 10


def work(store, action):
    ticks = []
    with store._database.reading() as connection:
        connection.set_progress_handler(lambda: ticks.append(None), STEPS_A_TICK)
        tracemalloc.start()
        with cProfile.Profile() as profile:
            action()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        connection.set_progress_handler(None, 0)
    calls = sum(entry.callcount for entry in profile.getstats()) - 2 * len(ticks)  # less the handler's own
    return {"calls": calls, "ticks": len(ticks), "memory": peak // 4096}


def lines(chats, messages):
    roles = ("user", "assistant")

    def message(chat, place):
        return {"role": roles[place % 2], "content": f"Ferry {place} leaves pier{chat}x at noon."}

    records = ({"messages": [message(chat, place) for place in range(messages)]} for chat in range(chats))
    return "\n".join(map(json.dumps, records))


def read(text):
    return read_transcripts(io.BytesIO(text.encode()), "file")


def measure(chats, messages):
    text = lines(chats, messages)
    with Store() as store:
        costs = {"import": work(store, lambda: import_transcripts(store, read(text)))}
        ids = [summary.chat.id for summary in store.recent()]
        conversation = Conversation.open(store, ids[0])
        backend = ScriptedBackend(context_size=256)
        markdown = to_markdown(conversation)
        table = "role,content\n" + "".join(f"{one.role},{one.content}\n" for one in conversation.messages)
        pasted = "".join(f"{one.role}: {one.content}\n" for one in conversation.messages)
        actions = {
            "import again": lambda: import_transcripts(store, read(text)),
            "read other formats": lambda: [read(one) for one in (markdown, table, pasted)],
            "list all": store.recent,
            "list latest": lambda: store.recent(20),
            "search common": lambda: store.search("ferry noon"),
            "search short": lambda: store.search("at"),
            "search rare": lambda: store.search("pier0x"),
            "open": lambda: Conversation.open(store, ids[0]).messages,
            "export": lambda: [(to_record(one := Conversation.open(store, id)), to_markdown(one)) for id in ids],
            "send": lambda: ask(conversation, backend, "When?", Settings(plain=True)),
            "delete one": lambda: store.delete(ids[0]),
            "delete all": lambda: store.delete(*ids),
        }
        return costs | {name: work(store, action) for name, action in actions.items()}


def too_fast(small, large, constant=()):
    """What outgrew its bound. The margin spares counts that are too small to have a ratio."""
    return {
        (name, unit): (small[name][unit], count)
        for name, counts in large.items()
        for unit, count in counts.items()
        if count > 20 + small[name][unit] * (CONSTANT if name in constant else LINEAR)
    }


@pytest.fixture(scope="module", autouse=True)
def warm():
    """The first run pays for imports and for compiling patterns."""
    measure(2, 2)


@pytest.mark.slow
def test_many_chats():
    constant = ("list latest", "open", "send", "search rare")
    assert too_fast(measure(SIZE, 2), measure(GROWTH * SIZE, 2), constant) == {}


def test_one_long_chat():
    assert too_fast(measure(1, SIZE), measure(1, GROWTH * SIZE)) == {}
