"""Make one conversation's record from messages that name their speakers, as a messenger's or an interview's do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chatbot.files.records import Record
from chatbot.transcripts.cast import cast_of_speakers


@dataclass(frozen=True)
class Post:
    """One with no text, such as a photo or a notice that someone joined, is counted and left out."""

    speaker: str
    text: str
    created: float | None = None
    id: object = None
    bot: bool = False


def chat_of(posts: Sequence[Post], place: str, title: object = None, source_id: object = None) -> Record:
    spoken = [post for post in posts if post.text.strip()]
    cast = cast_of_speakers([post.speaker for post in spoken], {post.speaker for post in spoken if post.bot})
    messages = [
        {"role": cast.roles[post.speaker.lower()], "content": post.text.strip(), "created": post.created, "id": post.id}
        for post in spoken
    ]
    fields = {"id": source_id, "title": title, "messages": messages} | span_of([post.created for post in spoken])
    return Record(fields, place, skipped=len(posts) - len(spoken), notice=cast.notice)


def span_of(times: Sequence[float | None]) -> dict[str, Any]:
    known = [one for one in times if one is not None]
    return {"created": min(known), "updated": max(known)} if known else {}
