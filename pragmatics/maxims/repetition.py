"""Sentences that say again what the reply has said, and phrases caught in a loop."""

import re
from collections.abc import Iterator

from pragmatics.maxims.exchange import Exchange, Fault
from pragmatics.results import Intent, Span
from pragmatics.text.sentences import Kind, Segment, quote
from pragmatics.text.vocabulary import share_in, stems

NEARBY = 50  # sentences. Further back, only a copy of the same words is found.
ALIKE = 0.6  # a cosine, above which the entailment model is asked
FOLLOWS = 0.8
MOSTLY_KNOWN = 0.5  # of a sentence's words, in the earlier one
MOST_ASKED = 2
NEGATION = re.compile(r"(?i)\b(?:not?|never)\b|n['’]t\b")
DATA = re.compile(r"[=\[\]{}<>|]|^\w+: \w+$")
LOOP = re.compile(r"(?i)\b([a-z][\w' ]{1,60}?)(?:[ ,;]+(?:and )?\1\b){3,}")


def repetitions(exchange: Exchange) -> Iterator[Fault]:
    for sentence in exchange.sentences:
        if loop := LOOP.search(sentence.text):
            span = Span(sentence.start + loop.start(), sentence.start + loop.end(), loop[0])
            yield Fault("loop", span, 0.6, f"It repeats {quote(loop[1])} over and over.")
    for later, earlier in _restated(exchange):
        severity = 0.05 + len(later.text) / len(exchange.reply)
        yield Fault("repetition", later, severity, f"It repeats {quote(earlier.text)}.")


def _restated(exchange: Exchange) -> Iterator[tuple[Segment, Segment]]:
    sentences = [one for one in exchange.sentences if stems(one.text) and not one.text.endswith(":")]
    if len(sentences) < 2:
        return
    stemmed = [frozenset(stems(sentence.text)) for sentence in sentences]
    vectors = exchange.models.meanings([sentence.text for sentence in sentences])
    copies: dict[str, Segment] = {}
    doubtful = []
    for place, later in enumerate(sentences):
        if (first := copies.setdefault(later.text.casefold(), later)) is not later:
            # Two lists may share an item, as two recipes share a step, and two verses their refrain.
            between = {one.kind for one in sentences[max(0, place - NEARBY) : place] if one.start > first.start}
            apart = (later.kind is Kind.ITEM and between - {Kind.ITEM}) or (between and exchange.wants(Intent.WRITE))
            # Nor is a line of code or data without its fence said twice, unless straight after itself.
            data = DATA.search(later.text) and later.text != sentences[place - 1].text
            if not (data or apart or len(later.text) < 4):
                yield later, first
        elif place:
            start = max(0, place - NEARBY)
            cosines = vectors[start:place] @ vectors[place]
            cosine, nearest = cosines.max(), cosines.argmax()
            earlier = sentences[start + int(nearest)]
            known = share_in(set(stemmed[place]), set(stemmed[start + int(nearest)]))
            alike_in_sign = bool(NEGATION.search(earlier.text)) == bool(NEGATION.search(later.text))
            if (
                cosine > ALIKE
                and known == 1
                and len(stemmed[place]) > 2
                and alike_in_sign
                and later.kind is not Kind.ITEM
            ):
                yield later, earlier
            elif cosine > ALIKE and known >= MOSTLY_KNOWN and not exchange.wants(Intent.WRITE):
                doubtful.append((float(cosine) + known, later, earlier))
    pairs = [pair[1:] for pair in sorted(doubtful, key=lambda pair: -pair[0])[:MOST_ASKED]]
    found = exchange.models.inference.label("consistency", [(earlier.text, later.text) for later, earlier in pairs])
    yield from (pair for pair, chances in zip(pairs, found, strict=True) if chances["follows"] > FOLLOWS)
