"""Turn a row of data into what a stage learns from. A row that will not do raises an error that names its line."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from chatbot.files.tables import heading
from chatbot.messages import Message
from chatbot.transcripts import shapes
from chatbot.transcripts.dialogue import Said, asked_in, messages_of, read_messages, response_of, with_opening
from chatbot.transcripts.transcript import MalformedError
from chatbot.translation.languages import ENGLISH, TABLE, find_language, language_name
from pragmatics import Role, Utterance
from pragmatics.dialogue import encodable
from training.data.rows import Row

TEXT = ("text", "content", "document", "article", "body")
DOCUMENT = ("document", "documents", "article", "dialogue", "text", "source")
SUMMARY = ("summaries", "summary", "highlights")
CHOSEN = ("chosen", "preferred", "better", "preferred_output")
REJECTED = ("rejected", "worse", "non_preferred_output")
RATING = ("label", "liked", "rating", "thumb")
LIKED = dict.fromkeys(("true", "1", "+1", "1.0", "yes", "up", "good", "liked"), True)
LIKED |= dict.fromkeys(("false", "0", "0.0", "-1", "-1.0", "no", "down", "bad", "disliked"), False)
SUMMARIZATION = "summarization"


@dataclass(frozen=True)
class Unlearnt(Utterance):
    """A reply of weight 0, which the model reads and does not imitate."""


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
class Problem(Dialogue):
    """A prompt with what verifiable rewards need: any accepted `answers`, whether they came as a list, and its row."""

    answers: tuple[str, ...] = ()
    listed: bool = False
    fields: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Rated:
    prompt: tuple[Utterance, ...]
    reply: str
    liked: bool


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


Example = str | Dialogue | Pair | Rated | Rewrite | LabelledText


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
    messages = _utterances(row, lambda: messages_of(row.fields))
    return Dialogue(_asked(row, messages[:-1] if isinstance(messages[-1], Unlearnt) else messages))


def answers_of(row: Row) -> tuple[tuple[str, ...], bool]:
    """And whether they came as a list. Of a worked answer as GSM8K writes it, the result is what follows ####."""
    given = shapes.unquoted(row.find("answers", "answer"))
    each = given if isinstance(given, list) else [given]
    if any(isinstance(one, dict | list) for one in each):
        raise row.fault("its answers are not texts or numbers")
    answers = tuple(filter(None, (str(one).rpartition("####")[2].strip() for one in each if one is not None)))
    return answers, isinstance(given, list)


def problem_of(row: Row) -> Problem:
    asked = prompt_of(Row({name: value for name, value in row.fields.items() if name != "answer"}, row.place))
    return Problem(asked.messages, None, *answers_of(row), row.fields)


def refuse_stars(rows: Sequence[Row]) -> None:
    """Leaving out only the rows with more than one star would keep the worst replies, as liked."""
    for row in rows:
        if re.fullmatch(r"(?:[2-9]|\d\d+)(?:\.\d+)?", written := str(row.find(*RATING)).strip()):
            raise row.fault(f"it has a rating of {written[:20]}, on a scale. Turn the ratings into true and false")


def rated_of(row: Row) -> Rated:
    written = str(_needed(row, *RATING)).strip().lower()
    if written not in LIKED:
        raise row.fault(f"it has a label of {written[:20]}, and a label is true or false")
    dialogue = dialogue_of(row)
    return Rated(dialogue.prompt, dialogue.reply, LIKED[written])


def dialogue_of(row: Row) -> Dialogue:
    messages = _utterances(row, lambda: messages_of(row.fields))
    ends = [end for end, one in enumerate(messages, 1) if one.role is Role.ASSISTANT and not isinstance(one, Unlearnt)]
    # Where the prompt is a list of messages, the replies within it are not learnt.
    learnt = None
    if isinstance(row.find("prompt"), list):
        first = len(messages) - len(response_of(row.fields))
        ends = [end for end in ends if end > first]
        learnt = sum(one.role is Role.ASSISTANT for one in messages[first : max(ends, default=0)])
    if not ends:
        unlearnt = any(isinstance(one, Unlearnt) for one in messages)
        raise row.fault(f"it has no reply by the assistant to learn from{', only ones of weight 0' * unlearnt}")
    return Dialogue(_asked(row, messages[: ends[-1]]), learnt)


def pair_of(row: Row) -> Pair:
    """The prompt is a field of its own, or what the two sides begin with."""
    chosen, rejected = _side(row, CHOSEN), _side(row, REJECTED)
    if chosen[:-1] != rejected[:-1] or {chosen[-1].role, rejected[-1].role} != {Role.ASSISTANT}:
        raise row.fault("its chosen and rejected are not two replies to the same prompt")
    if chosen[-1] == rejected[-1]:
        raise row.fault("its chosen and rejected replies are the same")
    if isinstance(chosen[-1], Unlearnt) or isinstance(rejected[-1], Unlearnt) or _weight(row, row.fields) == 0:
        raise row.fault("it has a weight of 0, and a pair is learnt from both its replies")
    begun = [Said(one.role, one.content) for one in chosen[:-1]]
    prompt = _utterances(row, lambda: with_opening(row.fields, begun) if begun else asked_in(row.fields))
    return Pair(_asked(row, prompt), chosen[-1].content, rejected[-1].content)


def _side(row: Row, names: Sequence[str]) -> list[Utterance]:
    return _utterances(row, lambda: read_messages(_needed(row, *names), Role.ASSISTANT))


def supervised_of(row: Row, source: str, target: str) -> Dialogue | Rewrite:
    """A dialogue, a summary or a translation, as the row's fields say."""
    if row.find(*shapes.MESSAGES) is not None:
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


def _utterances(row: Row, read: Callable[[], list[Said]]) -> list[Utterance]:
    try:
        said = read()
    except MalformedError as error:
        raise row.fault(str(error)) from error
    offered = next((name for name in ("tools", "functions") if _lists_tools(row.find(name))), "")
    if tool := next((one.tool for one in said if one.tool), offered):
        raise row.fault(f'it has "{tool}", and Grice cannot train on tools or tool calls')
    if said[1:] and said[-1].role is Role.ASSISTANT and not said[-1].text.strip() and not row.find(*shapes.MESSAGES):
        said.pop()  # a table's cell for a reply that was never given
    messages = [_utterance(row, one) for one in said]
    if not messages or any(not one.content.strip() and one.role is not Role.SYSTEM for one in messages):
        raise row.fault("one of its messages is empty")
    return [one for one in messages if one.content.strip()] or messages


def _lists_tools(value: object) -> bool:
    return isinstance(tools := shapes.unquoted(value), list) and any(isinstance(tool, dict) for tool in tools)


def _utterance(row: Row, said: Said) -> Utterance:
    unlearnt = said.role is Role.ASSISTANT and 0 in (_weight(row, said.fields), _weight(row, row.fields))
    # A text that starts with white space is laid out on purpose. At the end of any other, it is stray.
    text = said.text if said.text[:1].isspace() else said.text.rstrip()
    if files := said.attachments:
        text = Message(said.role, text, attachments=files).full_text
    return (Unlearnt if unlearnt else Utterance)(said.role, encodable(text))


def _weight(row: Row, fields: Mapping[str, Any]) -> int:
    """OpenAI's `weight`, or the `train` of other tools."""
    if fields.get("train") is False or fields.get("training") is False:
        return 0
    written = str(shapes.filled(fields, ["weight"])).strip().lower()
    if written in ("0", "0.0", "false"):
        return 0
    if written in ("1", "1.0", "true", "none"):
        return 1
    raise row.fault(f"it has a weight of {written[:20]}, and a weight is either 0 or 1")


def _asked(row: Row, messages: Sequence[Utterance]) -> tuple[Utterance, ...]:
    if all(one.role is not Role.USER for one in messages):
        raise row.fault("it has no message by the user")
    return tuple(messages)
