"""Hold the sentences of an answer against the passages it was drawn from, and cite them."""

import re
from collections.abc import Sequence

from chatbot.backends.annotator import Annotator
from chatbot.messages import Attachment
from chatbot.retrieval.passages import Passage
from pragmatics.text.sentences import quote, segment
from pragmatics.text.vocabulary import claimed_words, share_in, stem, stems

# Of a claim's words: enough to need no entailment model, and enough to overrule it.
COPIED, MOSTLY = 0.9, 0.7
ENTAILED = 0.5
QUOTED = 40  # characters
NEGATION = re.compile(r"(?i)\b(?:not?|never|cannot)\b|n['’]t\b")
ADMISSION = re.compile(
    r"(?i)(?:n['’]t|\bnot) (?:\w+ly |seem to )?(?:say|mention|specif|state|provide|includ|give|contain|clear"
    r"|have (?:access|enough))|\bno (?:\w+ )?(?:information|mention|details|indication)|\bunclear\b"
)


def sentences_of(passages: Sequence[Passage]) -> list[Passage]:
    return [Passage(one.source, one.start + part.start, part.text) for one in passages for part in segment(one.text)]


def claims_of(text: str) -> list[str]:
    worded = [part.text for part in segment(text) if part.worded and not part.text.endswith((":", "?"))]
    return [sentence for sentence in worded if claimed_words(sentence) and not ADMISSION.search(sentence)]


def source_of(reader: Annotator, claim: str, passages: Sequence[Passage]) -> Passage | None:
    """The sentence that best supports a claim, if the passages do."""
    wanted, sentences = set(map(stem, claimed_words(claim))), sentences_of(passages)
    if not sentences:
        return None
    place = max(range(len(sentences)), key=lambda place: len(wanted & stems(sentences[place].text)))
    nearest = sentences[place]
    around = " ".join(one.text for one in sentences[max(0, place - 1) : place + 2])
    everywhere = stems(" ".join(passage.text for passage in passages))
    if any(word[0].isdigit() for word in wanted - everywhere):
        return None
    alike = bool(NEGATION.search(claim)) == bool(NEGATION.search(nearest.text))
    if share_in(wanted, stems(around)) >= COPIED and alike:
        return nearest
    close, wide = reader.infer([(nearest.text, claim), (around, claim)])
    if max(close["entailment"], wide["entailment"]) >= ENTAILED:
        return nearest
    return nearest if share_in(wanted, everywhere) >= MOSTLY and alike and close["contradiction"] < ENTAILED else None


def cite(files: Sequence[Attachment], sources: Sequence[Passage]) -> str:
    """As in: lease.txt, lines 3, 12. A PDF or Word file shows no line numbers, so it gets words to search for."""
    cited = []
    for source in dict.fromkeys(one.source for one in sources):
        file = files[source]
        places = sorted((one for one in sources if one.source == source), key=lambda one: one.start)
        if file.name.lower().endswith((".pdf", ".docx")):
            cited.append(", ".join([file.name, *dict.fromkeys(quote(one.text, QUOTED) for one in places)]))
        else:
            lines = dict.fromkeys(str(file.text.count("\n", 0, one.start) + 1) for one in places)
            cited.append(f"{file.name}, line{'s' * (len(lines) > 1)} {', '.join(lines)}")
    return "; ".join(cited)


def footnote(reader: Annotator, files: Sequence[Attachment], passages: Sequence[Passage], answer: str) -> str:
    sources = {claim: source_of(reader, claim, passages) for claim in claims_of(answer)}
    found = [source for source in sources.values() if source]
    notes = [f"Source: {cite(files, found)}"] if found else [f"Read: {cite(files, passages)}"]
    return "\n\n".join(notes + [f"Not supported by the file: “{claim}”" for claim in sources if not sources[claim]])
