"""Manner: clear, unambiguous, brief and orderly. Code, tables and lists are not faults."""

import itertools
import re
from collections.abc import Iterator

from pragmatics.maxims.exchange import SURE_OF_WORDING, Assessment, Exchange, Fault, verdict
from pragmatics.results import Intent, Maxim, Span
from pragmatics.text.language import RARE, commonness, is_unknown
from pragmatics.text.sentences import FENCE, MARKER, Kind, count_words, quote
from pragmatics.text.vocabulary import LEADS_ON, stems

# The thresholds here were set on the validation half of maxim-pairs.
UNCLEAR = 0.7
FULL_SENTENCE, LONG_SENTENCE = 10, 55  # words
CUT_OFF = 0.5
CAREFUL_WORDS = 40  # in a shorter reply, a missing last stop is more often the writer's habit than a cut
CUT = "It is cut off before the end."
WORDINGS = ("obscure", "wordy", "vague")
KINDS = (*WORDINGS, "unclear", "run-on", "disorder", "cut", "unstopped")
REASONS = {"obscure": "Obscure: plainer words would do", "vague": "Vague: it leaves open what is meant"}
POINTED_SHARE = 0.25  # of the reply. One such sentence among many plain ones is mostly the classifier's mistake.
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
STEP = re.compile(rf"(?ai)\W*(?:(?:({'|'.join(ORDINALS)})(?:ly)?(?: of all)?|(finally|lastly)),|step (\d{{1,3}})\b)")
DOUBLING_BACK = re.compile(
    r"(?i)\W*(?:(?:oh|but|and|although|though),? )*(?:before (?:that|this|all (?:of )?th(?:at|is)|any of)|beforehand"
    r"|(?<=but )first\b|(?:i )?(?:forgot|should have) (?:to )?(?:mention|sa[yi])|(?:going )?back to (?:step|the start)"
    r"|earlier,|to (?:begin|start)(?: with)?,|at the (?:very )?(?:start|beginning),)"
)
CLOSED = re.compile(r"(?:[.!?…。！？]|[^\w\s,;:(\[{\-–—/&'\"“‘*_`])[\s\"'”’)\]*_`]*$")


def judge_manner(exchange: Exchange) -> Maxim:
    found = assess_manner(exchange)
    return verdict(exchange.models.blend("manner", found.features), found.faults)


def assess_manner(exchange: Exchange) -> Assessment:
    return Assessment([*_unclear(exchange), *_disorder(exchange), *_cut_off(exchange)])


def _unclear(exchange: Exchange) -> Iterator[Fault]:
    total, asked = sum(len(sentence.text) for sentence in exchange.sentences), stems(exchange.question)
    for sentence, chances in exchange.wording.items():
        share, length = len(sentence.text) / total, count_words(sentence.text)
        chance = sum(chances[fault] for fault in WORDINGS) if length > 3 else 0
        fault = max(WORDINGS, key=chances.__getitem__)
        rare = [word for word in re.findall(r"(?<!\S)[a-z]+\b", sentence.text) if commonness(word) < RARE]
        if fault == "obscure" and rare and stems(" ".join(rare)) <= asked:
            continue  # the hard words are the user's own
        if chance > UNCLEAR and not (fault == "vague" and exchange.is_small_talk):
            named = f" ({', '.join(map(quote, sorted(rare, key=len)[-3:]))})" if rare and fault == "obscure" else ""
            sure = chance > SURE_OF_WORDING and share > POINTED_SHARE and not exchange.wants(Intent.WRITE)
            reason = f"{REASONS[fault]}{named}." if sure and fault in REASONS else ""
            yield Fault(fault, sentence, chance * (0.1 + 0.65 * share) * min(1, share / POINTED_SHARE), reason)
        elif length > LONG_SENTENCE and sentence.text.count(",") < length / 5:
            yield Fault("run-on", sentence, 0.1 + 0.3 * share, "This sentence runs on too long to follow.")
        else:
            yield Fault("unclear", sentence, 0.55 * chance * share)


def _disorder(exchange: Exchange) -> Iterator[Fault]:
    steps = [(_step_number(step), one) for one in exchange.sentences if (step := STEP.match(one.text))]
    for (before, earlier), (number, sentence) in itertools.pairwise(steps):
        # A second series may start again from one, after a first that began there too.
        if number < before and (number > 1 or steps[0][0] > 1):
            yield Fault("disorder", sentence, 0.5, f"Out of order: it belongs before {quote(earlier.text, 40)}.")
    for sentence in exchange.sentences[2:]:
        if DOUBLING_BACK.match(sentence.text) and not exchange.reply.endswith("\n\n", 0, sentence.start):
            yield Fault(
                "disorder", sentence, 0.4, "Out of order: it goes back to something that should have come earlier."
            )
    yield from _misnumbered(exchange)


def _step_number(step: re.Match[str]) -> float:
    return ORDINALS.index(step[1].lower()) + 1 if step[1] else float("inf") if step[2] else int(step[3])


def _misnumbered(exchange: Exchange) -> Iterator[Fault]:
    """A list may count up, count down, or number every item 1, as Markdown allows."""
    items = []
    for sentence in exchange.sentences:
        before = exchange.reply[max(0, sentence.start - 12) : sentence.start + 1].rpartition("\n")[2]
        marker = MARKER.match(before) if sentence.kind is Kind.ITEM else None
        if marker and marker["number"] and marker.end() == len(before) - 1 and before[0].isdigit():
            items.append((int(marker["number"]), sentence))
    numbers = [number for number, _ in items]
    if numbers != sorted(numbers, reverse=True):
        for (before_number, _), (number, sentence) in itertools.pairwise(items):
            if number != before_number + 1 and (number > 1 or numbers[0] > 1):
                yield Fault("disorder", sentence, 0.3, f"Out of order: item {number} follows item {before_number}.")


def _cut_off(exchange: Exchange) -> Iterator[Fault]:
    last = exchange.segments[-1]
    line = last.text.rpartition("\n")[2]
    ending = Span(last.end - len(line), last.end, line)
    if last.kind is Kind.CODE and (fence := FENCE.match(last.text)):
        if line.strip()[:3] != fence[1][:3] or line == last.text:
            yield Fault("cut", ending, 0.6, "It is cut off inside a block of code.")
    elif last.worded and not CLOSED.search(last.text) and not last.text.endswith("`"):
        dangling = last.text.endswith((",", ":", ";", "("))
        # Where the sentences before it in its line end with a stop, or it is long, this one was meant to.
        earlier = exchange.segments[-2:-1]
        in_line = earlier and "\n" not in exchange.reply[earlier[0].end : last.start] and count_words(last.text) > 3
        meant_to = (in_line or count_words(last.text) >= FULL_SENTENCE) and last.text[0].isupper()
        final = last.text.rpartition(" ")[2]
        dangling |= bool(meant_to) and final.isalpha() and final.islower() and len(final) < 5 and is_unknown(final)
        # In a list or a poem without stops, a line is cut only if it ends on a word that needs another.
        is_line = last.kind is Kind.ITEM or exchange.wants(Intent.WRITE)
        if earlier and is_line and last.kind is earlier[0].kind and not CLOSED.search(earlier[0].text):
            yield from [Fault("cut", last, 0.6, CUT)] * (dangling or final in LEADS_ON)
            return
        chance = exchange.models.wording.label("ending", [last.text])[0]["cut"]
        if dangling or chance > (CUT_OFF / 4 if meant_to and last.kind is not Kind.ITEM else CUT_OFF):
            careful = exchange.length >= CAREFUL_WORDS and not final[-1].isdigit() and (in_line or chance > CUT_OFF)
            yield (
                Fault("cut", last, 0.6, CUT)
                if dangling or careful or final in LEADS_ON
                else Fault("unstopped", last, 0.25)
            )
    elif len(exchange.segments) > 2 and re.fullmatch(r"\d+\.", line) and "\n1. " in "\n" + exchange.reply:
        yield Fault("cut", last, 0.6, CUT)
