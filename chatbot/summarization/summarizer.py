"""Choose a method, keep to the budget, and give each sentence its source."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.backends.engines import Engines, Selector
from chatbot.errors import GriceError
from chatbot.files.documents import readable
from chatbot.messages import Attachment
from chatbot.progress import Progress, counting
from chatbot.summarization.abstractive import ARTICLE_MODEL, write_summary
from chatbot.summarization.checking import Checker
from chatbot.summarization.extractive import extract, lead, statements
from chatbot.summarization.focus import about, new_since
from chatbot.summarization.methods import Method
from chatbot.summarization.minutes import Heading, Item, find_items
from chatbot.summarization.opinion import are_reviews, weigh_opinions
from chatbot.summarization.selection import repeats
from chatbot.summarization.source import Sentence, Source
from chatbot.summarization.tables import unpack_tables
from pragmatics.text.sentences import Kind, count_words

MOST_WORDS = 1_000_000
MOST_ABSTRACTED = 50_000  # words. BART reads about 150 a second on 2 cores.
# Beyond these lengths in words, a model has too little to work with or takes minutes, and is used only if asked for.
SHORTEST_ARTICLE, LONGEST_ARTICLE, LONGEST_DIALOGUE = 150, 5000, 2000
FOCUSED_WORDS = 500  # of the sentences about a query, that a model is given
LONGEST_SUMMARY, WRITTEN_SUMMARY = 250, 110  # words, unless more are asked for. The latter is BART's own limit.
LEAD_SENTENCES = 3
# A dialogue is a meeting if it has so many decisions and actions, and is no brief chat between two.
MEETING_ITEMS, MEETING_SPEAKERS, MEETING_WORDS = 2, 3, 150
LONGEST_MINUTES = 600  # words, unless more are asked for
HEADINGS = {Heading.DECISION: "Decided:", Heading.ACTION: "To do:", None: "Also said:"}


class NoRoomError(GriceError):
    """No whole sentence fits the budget."""


@dataclass(frozen=True)
class Wanted:
    """`since` is an older text, whose matter is left out."""

    method: Method = Method.AUTO
    words: int | None = None
    query: str = ""
    since: Sequence[Attachment] = ()
    model: str | None = None


@dataclass(frozen=True)
class Point:
    """A summary's sentence, or an `item` of minutes. `status` is quoted, supported or replaced (by its source)."""

    text: str
    passage: Sequence[Sentence]
    status: str = "quoted"
    support: float = 1.0
    item: Item | None = None


@dataclass(frozen=True)
class Summary:
    points: Sequence[Point]
    method: Method
    source: Source
    model: str | None = None
    notes: Sequence[str] = ()

    @property
    def text(self) -> str:
        """Quoted sentences each have a line, since they do not follow from each other."""
        if self.method is Method.MINUTES:
            parts = itertools.groupby(self.points, lambda point: point.item and point.item.heading)
            return "\n\n".join("\n- ".join([HEADINGS[key], *(one.text for one in part)]) for key, part in parts)
        return (" " if self.method is Method.ABSTRACTIVE else "\n").join(point.text for point in self.points)

    @property
    def words(self) -> int:
        return count_words(self.text)

    @property
    def compression_ratio(self) -> float:
        return self.words / self.source.words


def summarize(engines: Engines, documents: Sequence[Attachment], wanted: Wanted) -> Summary:
    source = _read(documents)
    method = _method(source, wanted) if wanted.method is Method.AUTO else wanted.method
    if method in (Method.ABSTRACTIVE, Method.OPINION, Method.MINUTES) and not (source.is_english or wanted.model):
        raise GriceError(
            f"The {method} method reads only English. Use --method extractive, or translate the text first."
        )
    engines.report(Progress("Summarizing", 0, 1))
    sentences = source.sentences
    if wanted.since:
        sentences = new_since(sentences, _read(wanted.since).sentences, engines.annotator)
    if not sentences:
        return Summary([], method, source, notes=["Nothing is new."])
    focus = about(sentences, wanted.query, engines.annotator) if wanted.query.strip() else {}
    if wanted.query.strip() and not (sentences := list(focus)):
        return Summary([], method, source, notes=["Nothing in the text is about that."])
    usual = min(LONGEST_SUMMARY, round(3 * math.sqrt(source.words)))
    budget = min(source.words // 2, wanted.words or max(usual, min(one.words for one in statements(sentences))))
    notes = []
    if wanted.model and (selector := engines.selector(wanted.model)):
        budget, most = (budget, None) if wanted.words else (source.words // 2, selector.usual)
        if not (picked := _pick(selector, sentences, budget, most)):
            raise NoRoomError(_no_room(source, sentences, budget))
        return Summary(picked, Method.EXTRACTIVE, source, engines.full_name(wanted.model))
    is_open = wanted.method is Method.AUTO and not (wanted.query or wanted.since or wanted.model)
    if method is Method.MINUTES or (is_open and _may_be_a_meeting(source)):
        items = _items(engines, source, sentences)
        if len(items) >= (1 if method is Method.MINUTES else MEETING_ITEMS):
            if minutes := _minutes(source, sentences, items, wanted.words, budget):
                return minutes
            notes.append("No decision or action fits in so few words.")
        elif method is Method.MINUTES:
            notes.append("No decision or action was found, so this is an extractive summary.")
    if method is Method.ABSTRACTIVE:
        model = wanted.model or (engines.settings.model if source.is_dialogue else ARTICLE_MODEL)
        if not wanted.words and model == ARTICLE_MODEL:
            budget = min(source.words // 2, max(usual, WRITTEN_SUMMARY))
        read = (extract(sentences, FOCUSED_WORDS, focus) if focus else []) or sentences
        if (summary := _abstract(engines, source, read, model, budget, wanted.query)).points:
            return summary
        notes.append(
            f"The model wrote no sentence of {budget} words or fewer that the text supports, so these are quoted."
        )
    chosen: Sequence[Sentence] = []
    if method is Method.OPINION:
        chosen, balance = weigh_opinions(source, sentences, budget, focus)
        notes.append(balance if chosen else "No opinion was found that fits, so this is an extractive summary.")
    elif method is Method.LEAD:
        chosen = lead(sentences, budget, None if wanted.words else LEAD_SENTENCES)
    elif wanted.since and sum(one.words for one in sentences) <= budget:
        method, chosen = Method.EXTRACTIVE, sentences  # even a change that is small, or like another
    if not chosen:
        method, chosen = Method.EXTRACTIVE, extract(sentences, budget, focus)
    if not chosen:
        raise NoRoomError(_no_room(source, sentences, budget))
    return Summary([Point(one.quoted, [one]) for one in chosen], method, source, notes=notes)


def _read(documents: Sequence[Attachment]) -> Source:
    if (words := sum(len(document.text.split()) for document in documents)) > MOST_WORDS:
        raise GriceError(f"The text has {words:,} words, and the limit is {MOST_WORDS:,}. Summarize it in parts.")
    source = Source([unpack_tables(readable(document)) for document in documents])
    if not source.sentences:
        raise GriceError(f"{documents[0].name} has no sentences, only code or numbers. Give a text in prose.")
    return source


def _method(source: Source, wanted: Wanted) -> Method:
    if wanted.model:
        return Method.ABSTRACTIVE
    if not source.is_english:
        return Method.EXTRACTIVE
    if not source.is_dialogue and are_reviews(source):
        return Method.OPINION
    if wanted.query or wanted.since or len(source.documents) > 1:
        return Method.EXTRACTIVE
    if source.is_dialogue:
        return Method.ABSTRACTIVE if source.words <= LONGEST_DIALOGUE else Method.EXTRACTIVE
    running = sum(one.words for one in source.sentences if one.kind is Kind.PROSE)
    is_article = SHORTEST_ARTICLE <= source.words <= LONGEST_ARTICLE and running >= 0.7 * source.words
    return Method.ABSTRACTIVE if is_article else Method.EXTRACTIVE


def _may_be_a_meeting(source: Source) -> bool:
    is_large = len({one.speaker for one in source.sentences}) >= MEETING_SPEAKERS or source.words >= MEETING_WORDS
    return source.is_dialogue and is_large and source.is_english and source.words <= MOST_ABSTRACTED


def _items(engines: Engines, source: Source, sentences: Sequence[Sentence]) -> list[Item]:
    if not source.is_dialogue:
        raise GriceError("Minutes need a transcript, in which each turn starts with its speaker's name and a colon.")
    if source.words > MOST_ABSTRACTED:
        raise GriceError(f"Minutes are made of up to {MOST_ABSTRACTED:,} words, not {source.words:,}.")
    batches = [[one.text for one in sentences[start : start + 50]] for start in range(0, len(sentences), 50)]
    read = counting("Reading the meeting", batches, engines.report)
    return find_items(sentences, [chances for batch in read for chances in engines.annotator.minutes(batch)])


def _minutes(
    source: Source, sentences: Sequence[Sentence], items: Sequence[Item], words: int | None, usual: int
) -> Summary | None:
    """Items may run over the `usual` length, since none should be lost. Other sentences take up what is left of it."""
    room, kept = (words or LONGEST_MINUTES) - count_words(" ".join(HEADINGS.values())), []
    for item in sorted(items, key=lambda item: -item.chance):
        if (size := count_words(item.text)) <= room:
            kept.append(item)
            room -= size
    ordered = [item for heading in Heading for item in items if item in kept and item.heading is heading]
    points = [Point(item.text, item.passage, item=item) for item in ordered]
    used = {one for item in items for one in item.passage}
    if (spare := min(room, usual - sum(count_words(one.text) for one in points) - 5)) > 0:
        rest = [one for one in sentences if one not in used]
        points += [Point(one.quoted, [one]) for one in (extract(rest, int(spare), {}) if rest else ())]
    notes = [f"Decisions and actions that did not fit: {len(items) - len(kept):,}."] * (len(kept) < len(items))
    return Summary(points, Method.MINUTES, source, notes=notes) if kept else None


def _no_room(source: Source, sentences: Sequence[Sentence], budget: int) -> str:
    shortest = min(one.words for one in statements(sentences))
    if shortest > source.words // 2:
        return "The text is too short to summarize: no sentence of it is as short as half of it."
    return f"No sentence is as short as {budget} words. Allow at least {shortest}."


def _pick(selector: Selector, sentences: Sequence[Sentence], budget: int, most: int | None) -> list[Point]:
    places: list[int] = []
    for place in selector.rank([one.quoted for one in sentences]):
        if sentences[place].words <= budget and len(places) != most:
            places.append(place)
            budget -= sentences[place].words
    return [Point(sentences[place].quoted, [sentences[place]]) for place in sorted(places)]


def _abstract(
    engines: Engines, source: Source, read: Sequence[Sentence], model: str, budget: int, query: str
) -> Summary:
    if (words := sum(one.words for one in read)) > MOST_ABSTRACTED:
        raise GriceError(f"A model summarizes up to {MOST_ABSTRACTED:,} words, not {words:,}. Use --method extractive.")
    claims, parts = write_summary(engines, model, read, budget, query)
    notes = [f"The text was read in {parts} parts, and the sentences were chosen from their summaries."] * (parts > 1)
    checker, points = Checker(source.sentences, engines.annotator), []
    spare = budget - sum(map(count_words, claims))
    for claim in counting("Checking", claims, engines.report):
        found, passage = checker.support(claim)
        nearest, extra = passage[0], passage[0].words - count_words(claim)
        if found.holds:
            points.append(Point(claim, passage, "supported", found.chance))
        elif extra <= spare and _may_replace(nearest, claim, claims, points):
            points.append(Point(nearest.quoted, [nearest], "replaced"))
            spare -= extra
        else:
            spare += count_words(claim)
    if left_out := len(claims) - len(points):
        notes.append(f"Sentences that the text did not support were left out: {left_out:,}.")
    notes += engines.notes(" ".join(one.quoted for one in read))
    return Summary(points, Method.ABSTRACTIVE, source, engines.full_name(model), notes)


def _may_replace(nearest: Sentence, claim: str, claims: Sequence[str], points: Sequence[Point]) -> bool:
    others = {*claims, *(point.text for point in points)} - {claim}
    on_the_matter = len(nearest.terms.keys() & Sentence(claim).terms.keys()) >= 2
    return on_the_matter and not any(repeats(nearest, Sentence(other)) for other in others)
