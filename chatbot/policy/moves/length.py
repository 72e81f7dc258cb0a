"""Meet a length that the turn states."""

import math
import re
from dataclasses import replace

from chatbot.messages import Message, MoveName
from chatbot.policy.drafts import answered, draft
from chatbot.policy.gate import Rule
from chatbot.policy.phrases import mentions, prompt
from chatbot.policy.reading import TurnReading
from chatbot.policy.rules.counts import Count, Items, Lines, Paragraphs, Sentences, Words, cut_to
from chatbot.policy.rules.repeats import Repeats
from chatbot.policy.rules.style import NoPreamble
from chatbot.policy.steps import Answer, Generate, Plan, Say, made
from pragmatics import Intent, Role
from pragmatics.constraints.lengths import COUNT, StatedLength, stated_lengths
from pragmatics.text.sentences import count_words
from pragmatics.text.vocabulary import content_words, stem, stems

COUNTS: dict[str, type[Count]] = {
    "word": Words,
    "sentence": Sentences,
    "line": Lines,
    "paragraph": Paragraphs,
    "item": Items,
}
FEW_WORDS = 25  # so short a reply is written whole and counted before it is shown
BARE_WORDS = 12  # up to here the model is asked for a phrase, not a sentence
RETRY_TEMPERATURE = 0.8
MOST_ASKS = 3  # among more, a length is likely to be for one of them
ASKS_ABOUT = re.compile(r"(?i)^(?:is|are|was|does|do|how (?:long|many|much)|why)\b")
DESCRIBES = re.compile(
    r"(?i)(?:what|which|who)[^,:;(]* (?:with|has|have|of) (?:only |just |exactly )?$"
    r"|.*\b(?:for|on|about|between) (?:\w+ing )?an? $"
)
DISTRIBUTES = re.compile(r"(?i)\b(?:each|every|per|apiece)\b")
OF_MANY = re.compile(rf"(?i)^if\b|\b(?:{COUNT}) (?:[\w-]+ ){{0,2}}\w+s\b")  # "20 jokes under ten words"
BRIEFLY = re.compile(
    r"(?i)\b(?:keep it (?:short|brief)|be (?:brief|concise)|briefly|in (?:brief|short)|short answer)\b"
)
BRIEFLY_WORDS = 60
LIST_COMES_SECOND = re.compile(r"(?i)\b(?:and|then|also) (?:list|give|name|suggest|provide|include|add)\b")
OWN_TASK = re.compile(r"(?i)\b(?:i|we)(?:'ve| have| am|'m)? (?:got|have|need|supposed|asked|trying|want) to\b")
ORDER = re.compile(r"(?i)(?:[\w-]+ ){2,4}(?:on|about|for) [^.]+\.?$")  # with no verb: "three bullets on sleep"
YES_OR_NO = re.compile(
    r"(?i)\b(?:(?:only|just|simple|answer|reply|with|say) [\"']?yes[\"']?(?: or |/)[\"']?no\b"
    r"|yes(?: or |/)no(?: only| answer|[:,?.]|$))(?!.*\b(?:why|explain|then|questions)\b)"
)


def lengths_of(turn: TurnReading) -> list[StatedLength]:
    """None of them, where one is for a part of the reply or two cannot both be for the whole."""
    if len(turn.asks) > MOST_ASKS or any(map(DISTRIBUTES.search, turn.spoken)):
        return []
    found = []
    ordered = turn.asks or turn.wants(Intent.SHORTEN, Intent.WRITE) or ORDER.match(turn.text)
    for sentence in turn.spoken if ordered else []:
        if OWN_TASK.search(sentence) and not turn.wants(Intent.WRITE):
            continue
        for length in stated_lengths(sentence):
            before = sentence[: max(0, sentence.lower().find(length.phrase.lower()))]
            if length.unit == "item" and not before and sentence[len(length.phrase) :].startswith(":"):
                continue  # "Two things: …"
            if DESCRIBES.match(before) or (length.unit != "item" and OF_MANY.search(before)):
                continue
            if not (ASKS_ABOUT.match(sentence) and before and not re.search(r"(?:\bin|[,:(-]) ?$", before)):
                found.append(_strictly(length))
    capped = [length.unit for length in found if length.most < math.inf]
    if len(set(capped)) < len(capped) or len(set(capped) - {"word"}) > 1 or any(one.most < 1 for one in found):
        return []
    writes_code = turn.wants(Intent.WRITE, sure=0) and mentions("code", " ".join(turn.spoken))
    in_prose = turn.wants(Intent.WRITE, sure=0) and mentions("prose_kinds", " ".join(turn.asks))
    found = [length for length in found if length.unit != "item" or "bullet" in length.phrase.lower() or not in_prose]
    return [] if writes_code else found


def _strictly(length: StatedLength) -> StatedLength:
    if re.match(r"(?i)under|less|fewer", length.phrase) and length.most > 1:
        return replace(length, most=length.most - 1)
    return replace(length, least=length.least + 1) if re.match(r"(?i)more|over", length.phrase) else length


def keep_length(turn: TurnReading, step: Generate) -> Plan[Answer | None]:
    if step.schema:
        return None
    if asked := YES_OR_NO.search(" ".join(turn.spoken)):
        return (yield from _yes_or_no(turn, step, asked[0]))
    if not (lengths := lengths_of(turn) or _briefly(turn)):
        return None
    why = f"The turn asked for {' and '.join(f'“{length.phrase}”' for length in lengths)}."
    if len(lengths) == 1 and lengths[0].unit == "word" and lengths[0].most <= FEW_WORDS:
        text = yield from _few_words(turn, step, lengths[0])
        why += "" if _fits(text, lengths[0]) else " The model did not manage it, and this came closest."
        return replace(answered(step, text), moves=step.moves + made(MoveName.LENGTH, why))
    connectives = "story" if re.search(r"(?i)\b(?:story|tale)\b", turn.text) else "other"
    rules: list[Rule] = [COUNTS[length.unit](length.least, length.most, connectives) for length in lengths]
    prefill = step.prefill
    if items := next((length for length in lengths if length.unit == "item"), None):
        if "bullet" in items.phrase.lower() and not LIST_COMES_SECOND.search(turn.text):
            prefill = prefill or "-"
        rules.append(Repeats(distinct=True))
    kept = tuple(rule for rule in step.rules if not isinstance(rule, Count))
    return replace(
        step,
        prefill=prefill,
        hidden_prefill="" if items else step.hidden_prefill,
        rules=(NoPreamble(), *rules, *kept),
        moves=step.moves + made(MoveName.LENGTH, why),
    )


def _briefly(turn: TurnReading) -> list[StatedLength]:
    """Not of a text to be written, whose kind sets its length."""
    asked = turn.asks and BRIEFLY.search(" ".join(turn.spoken))
    if not asked or not turn.wants(Intent.FACT, Intent.EXPLAIN, sure=0) or mentions("code", turn.text):
        return []
    return [StatedLength("word", 0, BRIEFLY_WORDS, asked[0])]


def _yes_or_no(turn: TurnReading, step: Generate, phrase: str) -> Plan[Say | None]:
    if len(turn.asks) > 2 or re.search(r"(?i)\b(?:each|these|following)\b", turn.text):
        return None
    for prefill in (prompt("brief_prefill"), prompt("yes_or_no_prefill")):
        said = yield from draft(replace(step, hidden_prefill=prefill, rules=(Words(most=1),)))
        if answer := re.match(r"(?i)\W*(yes|no)\b", said):
            why = f"The turn asked for “{phrase.strip(':,?.')}”."
            text = _restyled(f"{answer[1].capitalize()}.", step)
            return replace(answered(step, text), moves=step.moves + made(MoveName.LENGTH, why))
    return None


def _few_words(turn: TurnReading, step: Generate, length: StatedLength) -> Plan[str]:
    """Ask, then ask for a shorter version of the answer, then sample. At worst the answer is cut down."""
    most = int(length.most)
    count = "one word" if most == 1 else f"{'exactly' if length.least == most else 'at most'} {most} words"
    prefill = (
        prompt("one_word_prefill") if most == 1 else prompt("few_words_prefill", count=count.removesuffix(" words"))
    )
    limit = Words(most=2 * most + BARE_WORDS)
    quoted = Generate(step.question, hidden_prefill=prefill, rules=(Lines(most=1), limit), history=turn.history)
    free = replace(step, rules=(NoPreamble(), limit, Sentences(most=2)))
    tries = [_unquoted((yield from draft(quoted if most <= BARE_WORDS else free)), most <= BARE_WORDS)]
    asked = [*turn.history, Message(Role.USER, step.question), Message(Role.ASSISTANT, tries[0])]
    again = replace(quoted, question=prompt("fewer_words", count=count), history=asked)
    for attempt, temperature in [(again, 0.0), *[(quoted, RETRY_TEMPERATURE)] * 2]:
        if not _fits(tries[-1], length):
            tries.append(_unquoted((yield from draft(attempt, temperature)), True))
    cut = [_cut_down(text, turn.text, most) for text in tries if count_words(text) > most]
    best = next((text for text in (*tries, *cut) if _fits(text, length)), None)
    return _restyled(best or min(tries, key=lambda text: abs(count_words(text) - most)), step)


def _fits(text: str, length: StatedLength) -> bool:
    return max(1, length.least) <= count_words(text) <= length.most


def _unquoted(text: str, quoted: bool) -> str:
    """Up to the mark that closes the prefill's quotation, within which there may be others."""
    inside = re.match(r'(?:(?<= )["“][^"“”]+["”]|[^"“”])*', text.lstrip('"“'))
    return inside[0].strip(" ,") if quoted and inside else text


def _cut_down(text: str, question: str, most: int) -> str:
    """A word or two are those that the question lacks: "Paris", of "The capital of France is Paris"."""
    if most > 3:
        return cut_to(text, most)
    given = stems(question)
    new = {word for word in content_words(text) if stem(word) not in given}
    return " ".join([word for word in re.findall(r"\w(?:[\w'’,.-]*\w)?", text) if word.lower() in new][:most])


def _restyled(text: str, step: Generate) -> str:
    for rule in step.rules:
        text = rule.restyle(text)
    return text
