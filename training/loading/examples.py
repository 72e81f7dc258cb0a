"""Turn a row of data into what a stage learns from. A row that will not do raises an error that names its line."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.files.tables import heading
from chatbot.transcripts import shapes
from chatbot.transcripts.transcript import MalformedError, read_content, read_role
from chatbot.translation.languages import ENGLISH, TABLE, find_language, language_name
from pragmatics import Role, Utterance
from pragmatics.dialogue import encodable
from training.loading.rows import Row

TEXT = ("text", "content", "document", "article", "body")
DOCUMENT = ("document", "documents", "article", "dialogue", "text", "source")
SUMMARY = ("summaries", "summary", "highlights")
CHOSEN, REJECTED = ("chosen", "preferred", "better"), ("rejected", "worse")
SUMMARIZATION = "summarization"
MESSAGE_LIST = re.compile(r'(?i)\[\s*\{\s*"(content"|(role|from)"\s*:\s*"(system|user|human|assistant|gpt)")')
TURN_LABEL = re.compile(r"\n\n(Human|Assistant): ")  # the transcripts of Anthropic's preference data


@dataclass(frozen=True)
class Dialogue:
    """Its last `learnt` messages may carry loss, or all if that is None."""

    messages: tuple[Utterance, ...]
    learnt: int | None = None

    @property
    def prompt(self) -> tuple[Utterance, ...]:
        return self.messages[:-1] if self.reply else self.messages

    @property
    def reply(self) -> str:
        return self.messages[-1].content if self.messages[-1].role is Role.ASSISTANT else ""


@dataclass(frozen=True)
class Pair:
    prompt: tuple[Utterance, ...]
    chosen: str
    rejected: str


@dataclass(frozen=True)
class Rewrite:
    """A text and its summary, or with `languages` its translation."""

    source: str
    target: str
    languages: tuple[str, str] | None = None

    @property
    def task(self) -> str:
        """Its name in a checkpoint's configuration."""
        return "translation_{}_to_{}".format(*self.languages) if self.languages else SUMMARIZATION


@dataclass(frozen=True)
class LabelledText:
    """`field` is the one that the label was read from."""

    text: str
    label: str
    field: str


Example = str | Dialogue | Pair | Rewrite | LabelledText


def opening_of(example: Example) -> str:
    """Examples that share it are not independent: they are held out together, and resampled together."""
    if isinstance(example, LabelledText):
        return example.text
    if isinstance(example, str | Rewrite):
        return example if isinstance(example, str) else example.source
    return next(one.content for one in example.prompt if one.role is Role.USER).casefold()


def text_of(row: Row) -> str:
    return _filled(row, *TEXT)


def prompt_of(row: Row) -> Dialogue:
    """With the reply that people wrote or chose, if the row has one."""
    if row.find(*CHOSEN) is not None:
        pair = pair_of(row)
        return Dialogue((*pair.prompt, Utterance(Role.ASSISTANT, pair.chosen)))
    return Dialogue(_asked(row, _conversation(row)))


def dialogue_of(row: Row) -> Dialogue:
    messages = _conversation(row)
    while messages and messages[-1].role is not Role.ASSISTANT:
        messages.pop()
    if not messages:
        raise row.fault("it has no reply by the assistant to learn from")
    return Dialogue(_asked(row, messages), 1 if isinstance(row.find("prompt"), list) else None)


def pair_of(row: Row) -> Pair:
    """The prompt is a field of its own, or what the two sides begin with."""
    chosen, rejected = (_messages(row, _needed(row, *names), Role.ASSISTANT) for names in (CHOSEN, REJECTED))
    if chosen[:-1] != rejected[:-1] or {chosen[-1].role, rejected[-1].role} != {Role.ASSISTANT}:
        raise row.fault("its chosen and rejected are not two replies to the same prompt")
    if chosen[-1] == rejected[-1]:
        raise row.fault("its chosen and rejected replies are the same")
    return Pair(_asked(row, _with_system(row, chosen[:-1] or _prompt(row))), chosen[-1].content, rejected[-1].content)


def supervised_of(row: Row, source: str, target: str) -> Dialogue | Rewrite:
    """A dialogue, a summary or a translation, as the row's fields say."""
    if shapes.named(row.fields, shapes.MESSAGES):
        return dialogue_of(row)
    if shapes.named(row.fields, SUMMARY):
        return Rewrite(_filled(row, *DOCUMENT), _filled(row, *SUMMARY))
    sides = sides_of(row)
    named = [code for code in TABLE["languages"] if code != "id" and shapes.named(sides.fields, language_fields(code))]
    if not target and len(named) < 2 and not shapes.named(row.fields, ("source", "translation")):
        return dialogue_of(row)
    first = find_language(source) if source else ENGLISH
    others = [find_language(target)] if target else [code for code in named if code != first]
    if len(others) != 1:
        raise row.fault("its languages are not clear without --from and --to")
    texts = (
        _filled(sides, *language_fields(first), "source"),
        _filled(sides, *language_fields(others[0]), "target", "translation"),
    )
    return Rewrite(*texts, (first, others[0]))


def sides_of(row: Row) -> Row:
    """A translation's texts by language, which the Hub's sets keep in a field of their own."""
    return Row.of(pair, row.place) if isinstance(pair := row.fields.get("translation"), dict) else row


def language_fields(language: str) -> tuple[str, str]:
    return (code := find_language(language)), heading(language_name(code))


def _needed(row: Row, *names: str) -> object:
    if (value := row.find(*names)) is None or value == []:
        fields = f", only {', '.join(row.fields)}" * (not shapes.named(row.fields, names))
        raise row.fault(f"it has no {names[0]}{fields}")
    return value


def _filled(row: Row, *names: str) -> str:
    """Of several summaries, the first."""
    value = _needed(row, *names)
    return encodable(str(value[0]) if names == SUMMARY and isinstance(value, list) else row.text(*names)).strip()


def _conversation(row: Row) -> list[Utterance]:
    reply = None if shapes.named(row.fields, shapes.MESSAGES) else row.find(*shapes.RESPONSE, "target")
    if isinstance(reply, str):  # and only text, even if it looks like a list of messages
        reply = [{"type": "text", "text": reply}]
    return _prompt(row) + ([] if reply is None else _messages(row, reply, Role.ASSISTANT))


def _prompt(row: Row) -> list[Utterance]:
    if shapes.named(row.fields, shapes.MESSAGES):
        messages = _messages(row, _needed(row, *shapes.MESSAGES), Role.USER)
    else:
        messages = _messages(row, _needed(row, *shapes.PROMPT), Role.USER)
        # Alpaca, Dolly and sets of questions give the text to work on apart from what is asked.
        extra = row.find(*["input"] * bool(row.find("instruction")), "context")
        if isinstance(extra, str) and extra.strip() not in messages[-1].content:
            messages[-1] = Utterance(Role.USER, f"{messages[-1].content}\n\n{extra.strip()}")
    return _with_system(row, messages)


def _with_system(row: Row, messages: list[Utterance]) -> list[Utterance]:
    if isinstance(system := row.find("system", "system_prompt"), str) and messages[0].role is not Role.SYSTEM:
        return [Utterance(Role.SYSTEM, system.strip()), *messages]
    return messages


def _messages(row: Row, value: object, role: Role) -> list[Utterance]:
    """From a list of messages, one of them, such a list as JSON in a table's cell, or a text that `role` said."""
    if isinstance(value, str) and MESSAGE_LIST.match(value):
        try:
            value = json.loads(value)
        except ValueError as error:
            raise row.fault("its messages are not valid JSON") from error
    elif isinstance(value, str) and TURN_LABEL.match(value):
        parts = TURN_LABEL.split(value.rstrip().removesuffix("\n\nAssistant:"))[1:]
        value = [{"role": name, "content": said} for name, said in zip(parts[::2], parts[1::2], strict=True)]
    listed = value if isinstance(value, list) else [value]
    try:
        if any(isinstance(one, dict) and not one.keys() <= {"type", "text"} for one in listed):
            fields = [Row.of(one, row.place).fields for one in listed]
            said = [(read_role(shapes.field(one, shapes.ROLE)), shapes.field(one, shapes.CONTENT)) for one in fields]
        else:
            said = [(role, value)]
        messages = [Utterance(speaker, encodable(read_content(content)).strip()) for speaker, content in said]
    except MalformedError as error:
        raise row.fault(str(error)) from error
    if any(not one.content and one.role is not Role.SYSTEM for one in messages):
        raise row.fault("one of its messages is empty")
    return [one for one in messages if one.content] or messages


def _asked(row: Row, messages: Sequence[Utterance]) -> tuple[Utterance, ...]:
    if all(one.role is not Role.USER for one in messages):
        raise row.fault("it has no message by the user")
    return tuple(messages)
