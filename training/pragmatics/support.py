"""Examples of claims that their evidence supports, contradicts or says nothing of."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pragmatics.grounding.claims import CONTRADICTED, SUPPORTED, UNSUPPORTED, claims_in, evidence_in, premise_for
from pragmatics.models.shipped import Models
from pragmatics.text.sentences import segment
from pragmatics.text.vocabulary import content_words, share_in, stems
from training.classifier.examples import Label
from training.data.rows import Row, split_of
from training.pragmatics.sources import Gathering, contents, held_out, labelled_blocks

MARKS = {"+": SUPPORTED, "-": CONTRADICTED, "?": UNSUPPORTED}
SPANS = {"Wrong-Grounding": CONTRADICTED, "Unverifiable": UNSUPPORTED}
STANCES = {"completely-support": SUPPORTED, "refute": CONTRADICTED, "partially-support": UNSUPPORTED}
FIRST_NAMES = """Ada Amir Ben Carla Chen Dev Ella Felix Grace Hana Ian Jo Kate Lars Leo Maya Mike Nora Olga Paul
Priya Rob Sam Sara Tom Vera Will Yuki Zoe"""
UNNAMED = (("#Person1#", "#Person2#", "#Person3#"), ("Project Manager", "Engineer", "Marketing"), ("A", "B", "C"))
CITATION = re.compile(r" ?\[\d+\]|https?://\S+")
NUMBER, NAME = re.compile(r"\b\d+\b"), re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|will)\b(?! not)")
PRONOUN = re.compile(r"(?:It|Its|He|His|She|Her|They|Their|This|These|There)\b")


@dataclass(frozen=True)
class Case:
    """Cases that share a `key` fall on the same side."""

    key: str
    evidence: str
    claim: str
    label: str


def gather(data: Gathering) -> None:
    models, labelled = Models(), list(labelled_cases(data))
    sound = [one for one in labelled if one.label == SUPPORTED and len(one.evidence) > 300 and "\n" in one.evidence]
    answers, restated = data.some(list(_answers_from_text(data)), 800), data.some(list(_restated(data)), 600)
    for case in [*labelled, *answers, *restated, *_written(data)]:
        premise, _ = premise_for(models, evidence_in((case.evidence,)), case.claim)
        data.add_text(case.key, (premise, case.claim), Label("support", case.label))
    for case in [*answers[:450], *restated[:250], *data.some(sound, 250)]:
        premise, _ = premise_for(models, evidence_in((case.evidence,)), case.claim)
        if spoilt := list(_spoilt(replace(case, evidence=premise), data.chance.choice(answers).claim, data.chance)):
            one = data.chance.choice(spoilt)
            data.add_text(one.key, (premise, one.claim), Label("support", one.label))


def labelled_cases(data: Gathering) -> Iterator[Case]:
    """By people. Each set is cut to what two cores can learn from in half an hour."""
    for row in data.public("fever-symmetric", "validation"):
        label = SUPPORTED if row.text("label") == "SUPPORTS" else CONTRADICTED
        yield Case(re.sub(r"0{6}\d$", "", row.text("id")), row.text("evidence"), row.text("claim"), label)
    for row in data.public("begin", "validation"):
        if row.text("label") != "Generic":
            label = SUPPORTED if row.text("label") == "Fully attributable" else UNSUPPORTED
            yield Case(row.text("evidence"), row.text("evidence"), row.text("response"), label)
    marked = [case for row in data.public_training("qa-feedback", "messages", "validation") for case in cases_in(row)]
    yield from _balanced(data, marked, 600)
    stances = [
        Case(row.text("group"), row.text("evidence"), row.text("claim"), STANCES.get(row.text("label"), UNSUPPORTED))
        for row in data.public("factcheck-gpt", "all")
        if row.text("label") in STANCES or data.chance.random() < 0.06
    ]
    yield from _balanced(data, stances, 300)
    yield from _balanced(data, [one for one in _cited(data, "train") if len(one.evidence) < 2000], 300)


def _cited(data: Gathering, split: str) -> Iterator[Case]:
    for row in data.public("expertqa", split):
        for claim in row.rows("claims"):
            evidence = CITATION.sub("", "\n".join(claim.fields["evidence"] or ()))
            if len(evidence) > 100 and claim.find("support") in ("Complete", "Partial", "Incomplete"):
                label = SUPPORTED if claim.find("support") == "Complete" else UNSUPPORTED
                yield Case(row.text("question"), evidence, CITATION.sub("", claim.text("claim")), label)


def unseen_cases(data: Gathering) -> Iterator[Case]:
    """Those that the adapter did not learn from."""
    yield from (one for one in labelled_cases(data) if held_out(one.key))
    yield from (one for one in _written(data) if held_out(one.key))
    yield from _cited(data, "validation")
    for row in data.public("qa-feedback", "validation"):
        yield from cases_in(row) if split_of(row.fields["messages"]) == "validation" else ()


def _balanced(data: Gathering, cases: Sequence[Case], most: int) -> Iterator[Case]:
    for is_sound in (True, False):
        yield from data.some([one for one in cases if (one.label == SUPPORTED) is is_sound], most)


def cases_in(row: Row) -> Iterator[Case]:
    """Each sentence of a reply in QA-Feedback. People did not check those that they found irrelevant."""
    for part in segment(row.text("response")):
        kinds = {one["type"] for one in row.fields["spans"] if one["start"] < part.end and part.start < one["end"]}
        if (faults := kinds & SPANS.keys()) or not kinds:
            label = SPANS[min(faults)] if faults else SUPPORTED
            yield Case(row.text("id"), row.text("evidence"), part.text, label)


def _texts(data: Gathering) -> Iterator[tuple[str, str]]:
    """The texts that were pasted into Dolly's prompts, each with its answer."""
    for row in data.public("dolly", "all"):
        prompt, answer = contents(row.rows("messages"))
        if 250 < len(text := CITATION.sub("", prompt.partition("\n\n")[2])) < 1500:
            yield text, answer


def _answers_from_text(data: Gathering) -> Iterator[Case]:
    """What people answered from a text is taken as sound, where it keeps mostly to the text's words."""
    for text, answer in _texts(data):
        for claim in claims_in(answer)[:2]:
            if 40 < len(claim) < 220 and claim not in text and share_in(stems(claim), stems(text)) > 0.75:
                yield Case(text, text, claim, SUPPORTED)


def _restated(data: Gathering) -> Iterator[Case]:
    """Two sentences joined. Without these, a claim that is nearly copied would mostly be a spoilt one."""
    for text, _ in _texts(data):
        plain = [one for one in claims_in(text) if 30 < len(one) < 170 and one.endswith(".")]
        if len(plain) < 2:
            continue
        first, second = (re.sub(r" \([^()]*\)", "", one) for one in data.some(plain, 2))
        link, opening = data.chance.choice([", and", ", while", " and", ";"]), second.split()[0]
        joined = second.replace(opening, opening.lower(), 1) if not content_words(opening) else second
        if not PRONOUN.match(second):
            yield Case(text, text, f"{first[:-1]}{link} {joined}", SUPPORTED)


def _spoilt(case: Case, unrelated: str, chance: random.Random) -> Iterator[Case]:
    """The claim with a wrong number or name from its own evidence, with two names swapped, negated, or added to."""
    claim = case.claim
    for pattern in (NUMBER, NAME):
        others = sorted(one for one in set(pattern.findall(case.evidence)) if not stems(one) & stems(claim))
        if (own := [one for one in pattern.finditer(claim) if one[0] in case.evidence]) and others:
            old = chance.choice(own)
            changed = claim[: old.start()] + chance.choice(others) + claim[old.end() :]
            yield from [replace(case, claim=changed, label=CONTRADICTED)] * 2
        if len(own) > 1 and not re.search(r",|\b(?:and|or)\b", between := claim[own[0].end() : own[1].start()]):
            swapped = claim[: own[0].start()] + own[1][0] + between + own[0][0] + claim[own[1].end() :]
            yield from [replace(case, claim=swapped, label=CONTRADICTED)] * 2 * (swapped != claim)
    if AUXILIARY.search(claim):
        yield replace(case, claim=AUXILIARY.sub(r"\g<0> not", claim, count=1), label=CONTRADICTED)
    if verb := AUXILIARY.search(unrelated):
        added = " ".join(unrelated[verb.start() :].split()[:8]).rstrip(".,")
        yield replace(case, claim=f"{claim.rstrip('.')}, and {added}.", label=UNSUPPORTED)


def _written(data: Gathering) -> Iterator[Case]:
    for evidence, *claims in labelled_blocks("support"):
        yield from (Case(evidence, evidence[2:], line[2:], MARKS[line[0]]) for line in claims)
    for block in labelled_blocks("reported"):
        names = data.chance.sample(FIRST_NAMES.split(), 4)
        if data.chance.random() < 0.25:
            names[:3] = data.chance.choice(UNNAMED)
        lines = [re.sub(r"\{([A-D])\}", lambda one: names["ABCD".index(one[1])], line) for line in block]  # noqa: B023
        said = "\n".join(line for line, plain in zip(lines, block, strict=True) if plain[0] not in MARKS)
        yield from (Case(block[0], said, line[2:], MARKS[line[0]]) for line in lines if line[0] in MARKS)
