"""Say how a summary was made, and where each of its sentences comes from."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from chatbot.files.pdf import UNREAD
from chatbot.files.recordings import clock
from chatbot.models.names import short_name
from chatbot.summarization.minutes import Item
from chatbot.summarization.summarizer import Point, Summary

CROWDED = 12  # sentences on one line, whose number then says too little


def summary_record(summary: Summary) -> dict[str, Any]:
    names = [document.name for document in summary.source.documents]
    return {
        "summary": summary.text,
        "method": summary.method,
        "model": summary.model,
        "compression_ratio": round(summary.compression_ratio, 6),
        "words": summary.words,
        "source_words": summary.source.words,
        "sentences": [
            {
                "text": point.text,
                "status": point.status,
                "support": round(point.support, 4),
                **_item_record(point.item),
                "sources": [
                    {"file": names[one.document], "line": one.line, "text": one.quoted} for one in point.passage
                ],
            }
            for point in summary.points
        ],
        "notes": _notes(summary),
    }


def _item_record(item: Item | None) -> dict[str, str | None]:
    return {"kind": item.heading, "owner": item.owner or None, "due": item.due or None} if item else {}


def account(summary: Summary) -> Iterator[str]:
    """The lines that go under it."""
    if summary.points:
        by = f", by {short_name(summary.model)}" if summary.model else ""
        ratio = f"{summary.compression_ratio:.{0 if summary.compression_ratio >= 0.02 else 2}%}"
        crowded = max(Counter((one.document, one.line) for one in summary.source.sentences).values()) > CROWDED
        places = ", ".join(_place(summary, point, crowded) for point in summary.points)
        yield f"{summary.method.capitalize()}{by}: {summary.words:,} of {summary.source.words:,} words ({ratio})."
        unit = "time" if all(one.times for one in summary.source.documents) else "sentence" if crowded else "line"
        yield f"Sources, by {unit}: {places}."
    yield from _notes(summary)
    for point in summary.points:
        if point.status == "replaced":
            yield f"Quoted in place of a sentence that the text did not support: “{point.text}”"


def _notes(summary: Summary) -> list[str]:
    unread = sum(document.text.count(UNREAD) for document in summary.source.documents)
    return [*summary.notes, *[f"Pages that are only pictures were not read: {unread:,}."] * bool(unread)]


def _place(summary: Summary, point: Point, by_sentence: bool) -> str:
    nearest, documents = point.passage[0], summary.source.documents
    number = str(nearest.place + 1 if by_sentence else nearest.line)
    if times := documents[nearest.document].times:  # a paragraph is a line, with an empty one after it
        number = clock(times[min(nearest.line // 2, len(times) - 1)])
    return f"{documents[nearest.document].name}:{number}" if len(documents) > 1 else number
