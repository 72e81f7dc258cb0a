"""Examples of acts, intents and depth in typed chat, with emotion as the auxiliary task."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from pragmatics import DialogueAct, Role
from pragmatics.annotate.acts import CONTEXT_SENTENCES, units_of
from pragmatics.annotate.form import sentence_form
from pragmatics.models.labels import Unit
from pragmatics.results import Form
from pragmatics.text.data_files import table
from pragmatics.text.sentences import segment
from training.classifier.examples import Example, Label
from training.pragmatics.sources import Gathering, contents, labelled_blocks, labelled_table

MAPPINGS = table(__file__, "acts")
TAG = re.compile(rf" ?\[({'|'.join(DialogueAct)})\] ")
CALM_INTENTS = ("fact", "explain", "write", "summarize", "translate", "elaborate")
PER_EMOTION = 1300


@dataclass(frozen=True)
class Said:
    """A turn. `acts` is for each sentence, where known; `labels` are for the turn as a whole."""

    role: Role
    sentences: Sequence[str]
    acts: Sequence[str | None] = ()
    labels: dict[str, str] = field(default_factory=dict)


def _example(turns: Iterable[Said]) -> Example:
    units: list[Unit] = []
    labels = []
    for turn in turns:
        start = len(units)
        units += units_of(turn.role, turn.sentences)
        labels += [Label("act", act, at, at + 1) for at, act in enumerate(turn.acts, start) if act]
        labels += [Label(head, value, start, len(units)) for head, value in turn.labels.items()]
    return Example(units, labels)


def _parse(line: str) -> Said:
    speaker, *rest = TAG.split(line)
    sentences = [text.replace("\\n", "\n").strip() for text in rest[1::2]]
    if speaker == "A":
        return Said(Role.ASSISTANT, sentences, rest[::2])
    _, intent, depth = speaker.split("/")
    calm = {"emotion": "neutral"} if intent in CALM_INTENTS and len(sentences) == 1 else {}
    return Said(Role.USER, sentences, rest[::2], {"intent": intent, "depth": depth, **calm})


def _split(text: str) -> list[str]:
    return [part.text for part in segment(text)] or [text]


def gather(data: Gathering) -> None:
    dialogues = [list(map(_parse, block)) for block in labelled_blocks("chat-dialogues")]
    # Exchanges that leave nothing open, after which a new subject may begin. Only their words are used.
    closed = [
        [Said(turn.role, turn.sentences) for turn in turns[:2]]
        for turns in dialogues
        if len(turns) > 1 and turns[1].acts[-1] == "answer"
    ]

    def hasty(turns: Sequence[Said]) -> list[Said]:
        return [
            replace(turn, sentences=list(map(data.as_typed, turn.sentences))) if turn.role is Role.USER else turn
            for turn in turns
        ]

    for turns in dialogues:
        for variant in (turns, turns, hasty(turns)):
            data.add(turns[0].sentences, _example(variant))
    for (line,) in labelled_blocks("chat-openers"):
        turn = _parse(line)
        for variant in (
            [turn],
            hasty([turn]),
            [*data.chance.choice(closed), turn] if data.chance.random() < 0.6 else [turn],
        ):
            data.add(turn.sentences, _example(variant))
    for turn in _assistant_queries(data):
        data.add(
            turn.sentences, _example([*data.chance.choice(closed), turn] if data.chance.random() < 0.15 else [turn])
        )
    for turns in (*_task_dialogues(data), *_answered_prompts(data), *_indirect_answers(data), *_news(data)):
        data.add(turns[0].sentences, _example(turns))
    _emotions(data)


def _assistant_queries(data: Gathering) -> Iterable[Said]:
    by_intent = defaultdict(list)
    for row in data.public("clinc150"):
        by_intent[row.text("label")].append(row.text("text"))
    for labels, names in MAPPINGS["clinc150"].items():
        intent, depth, *act = labels.split("/")
        for text in (text for name in names.split() for text in data.some(by_intent[name], 20)):
            commands = sentence_form(text) is Form.IMPERATIVE and intent != "social"
            asks = re.match(r"(what|how|when|where|why|who|which)\b", text) and not act
            acts = act or ["request" if commands else "question" if asks else None]
            yield Said(Role.USER, [text], acts, {"intent": intent, "depth": depth})


def _task_dialogues(data: Gathering) -> Iterable[list[Said]]:
    """A turn's acts are known, but not which sentence has which. So only turns of one sentence are labelled."""
    for row in data.some(data.public("sgd"), 120):
        turns = []
        for message in row.rows("messages"):
            role, sentences = Role(message.text("role")), _split(message.text("content"))
            act = MAPPINGS["sgd"][role].get(message.text("act")) if len(sentences) == 1 else None
            turns.append(Said(role, sentences[-CONTEXT_SENTENCES:], [act]))
        yield turns


def _answered_prompts(data: Gathering) -> Iterable[list[Said]]:
    """For replies of many sentences, which the model-labelled dialogues lack."""
    exchanges = [contents(row.rows("messages")) for row in data.public("dolly", "all")]
    short = [(prompt, answer) for prompt, answer in exchanges if len(prompt) < 120 and len(answer) < 600]
    for prompt, answer in data.some(short, 500):
        asked, said = _split(prompt), _split(answer)
        plain = [None if re.match(r"(?i)yes|no\b|sure", text) or "?" in text else "answer" for text in said]
        acts = ["question" if re.match(r"(?i)(what|how|when|where|why|who|which)\b", text) else None for text in asked]
        yield [Said(Role.USER, asked, acts), Said(Role.ASSISTANT, said, plain)]


def _indirect_answers(data: Gathering) -> Iterable[list[Said]]:
    """Each also stands alone now and then, where the same words are a statement."""
    rows = [row for row in data.public_training("circa", "question") if re.match(r"(I|It|My)\b", row.text("answer"))]
    for place, row in enumerate(data.some(rows, 500)):
        answer = row.text("answer")
        if place % 4:
            yield [
                Said(Role.ASSISTANT, [row.text("question")]),
                Said(Role.USER, [answer], ["answer"], {"intent": "other"}),
            ]
        elif not re.search(r"\b(it|that|them|would|need|want|one)\b|'d", answer, re.I):
            yield [Said(Role.USER, [answer], ["statement"], {"intent": "share"})]


def _news(data: Gathering) -> Iterable[list[Said]]:
    for row in labelled_table("tone"):
        if row.text("sarcasm") == "0":
            yield [Said(Role.USER, _split(row.text("text")), (), {"emotion": row.text("emotion")})]


def _emotions(data: Gathering) -> None:
    by_emotion = defaultdict(list)
    for row in data.public("goemotions"):
        if len(emotions := row.fields["ekman"]) == 1:
            by_emotion[emotions[0]].append(row.text("text"))
    for emotion, texts in by_emotion.items():
        for text in data.some(texts, PER_EMOTION * (1 + (emotion == "neutral"))):
            data.add(text, _example([Said(Role.USER, _split(text), (), {"emotion": emotion})]))
