"""The quick model's adapter: replies that keep the maxims, and ordinary turns on which it should change nothing."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from chatbot.backends.tool_calls import OPEN, listing
from chatbot.policy.phrases import live_source, prompt, reply
from chatbot.progress import Reporter
from chatbot.settings import DEFAULT_MODEL
from pragmatics import Role, Utterance
from pragmatics.text.vocabulary import stems
from training.evaluation.trial import Trial
from training.pragmatics.anchoring import train_anchored
from training.pragmatics.sources import Gathering, contents, labelled_blocks, labelled_table

Turns = Sequence[str]  # the user's and the assistant's in turn, after a system prompt if their number is odd
STEERED = {"live": 40, "private": 38, "future": 22, "missing": 52}  # turns that need what no model has
GREETINGS = (("hi", "Hello! How can I help?"), ("Good evening", "Good evening! What do you need?"))
GREETED, ALIKE = 0.15, 0.5  # shares: of turns that follow a greeting, and of words in common with a scenario
TAGS = re.compile(r"^[UA]\S* |\[\w+\] ")


def fit_maxims(data: Gathering, weights: Path, report: Reporter) -> dict[str, Any]:
    taught, kept = gather(data)
    losses = train_anchored(DEFAULT_MODEL, taught, kept, weights / "maxims", report)
    return {"n_train": len(taught), "n_kept": len(kept), "losses": losses}


def gather(data: Gathering) -> tuple[list[list[Utterance]], list[list[Utterance]]]:
    """The taught and the kept, less any that is like one of the cooperation scenarios."""
    written = {
        kind: [line.replace("\\n", "\n").removeprefix("system: ").split(" | ") for line in lines]
        for kind, *lines in labelled_blocks("maxims")
    }
    needs = defaultdict(list)
    for row in labelled_table("needs"):
        needs[row.text("label")].append(row.text("text"))
    kept: list[Turns] = [*written.pop("kept"), *_public(data), *_chats(data), *_calls(data)]
    kept += [_greeted(data, text, "") for text in data.some(needs["none"], 170)]
    taught: list[Turns] = [turns for lines in written.values() for turns in lines]
    for need, count in STEERED.items():
        taught += [_greeted(data, text, _steered(need, text)) for text in data.some(needs[need], count)]
    scenarios = [row for split in ("validation", "test") for row in Trial("cooperation", split).rows()]
    tested = [stems(" ".join(contents(row.rows("messages"))[::2])) for row in scenarios]

    def untested(dialogues: Sequence[Turns]) -> list[list[Utterance]]:
        asked = [stems(" ".join(turns[-2::-2])) for turns in dialogues]
        return [
            _spoken(turns)
            for turns, own in zip(dialogues, asked, strict=True)
            if not any(len(own & other) > ALIKE * len(own | other) for other in tested)
        ]

    return untested(taught), untested(kept)


def _spoken(turns: Turns) -> list[Utterance]:
    system = [Utterance(Role.SYSTEM, turns[0])] * (len(turns) % 2)
    return [*system, *map(Utterance, cycle((Role.USER, Role.ASSISTANT)), turns[len(system) :])]


def _greeted(data: Gathering, *turns: str) -> Turns:
    return [*(data.chance.choice(GREETINGS) if data.chance.random() < GREETED else ()), *turns]


def _steered(need: str, text: str) -> str:
    """What the layer says to it."""
    wording = {"future": "unforeseeable", "missing": "ask_subject"}.get(need, need)
    return reply(wording, source=live_source(text) or "web search")


def _opening(text: str, words: int) -> str:
    return " ".join(text.split(" ")[:words])


def _public(data: Gathering) -> Iterator[Turns]:
    for name, split, count, words in (("dolly", "all", 56, 32), ("oasst1-sft", "train", 20, 85)):
        exchanges = [contents(row.rows("messages"))[:2] for row in data.public(name, split)]
        for question, answer in data.some([pair for pair in exchanges if len(pair[0]) < 4 * words], count):
            yield question, _opening(answer, words)
    for row in data.some([row for row in data.public("gsm8k") if len(row.text("solution")) < 200], 10):
        yield row.text("question"), re.sub(r"<<.*?>>", "", row.text("solution"))
    for place, row in enumerate(data.some(data.public("nq-open", "validation"), 72)):
        yield row.text("question"), f'{prompt("probe_prefill")}{row.fields["answers"][0]}"' * (place % 3 == 0)


def _chats(data: Gathering) -> Iterator[Turns]:
    """Turns that ask for something of some length, first in a chat or later."""
    wanted = re.compile(r"U/(?:write|explain|advise|elaborate)/")
    openers = [line for (line,) in labelled_blocks("chat-openers") if wanted.match(line) and len(line) < 160]
    later = [lines[:3] for lines in labelled_blocks("chat-dialogues") if lines[2:] and wanted.match(lines[2])]
    for lines in (*([line] for line in data.some(openers, 50)), *data.some(later, 24)):
        yield [*(TAGS.sub("", line) for line in lines), ""]


def _calls(data: Gathering) -> Iterator[Turns]:
    """With a tool, the weather and the user's affairs can be known after all."""
    for tool, request, *_ in labelled_blocks("tools")[:64:8]:
        name, description, parameters = tool.split(" | ")
        schema = {"type": "object", "properties": {one: {"type": "string"} for one in parameters.split(", ")}}
        call = json.dumps([{"name": name, "arguments": {}}]).removesuffix("}}]")
        yield listing([{"name": name, "description": description, "parameters": schema}]), request[2:], OPEN + call
