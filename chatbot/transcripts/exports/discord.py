"""Discord: DiscordChatExporter's JSON, CSV and text, and the package of one's own messages that Discord sends."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from chatbot.files.records import Record, from_json, from_table
from chatbot.files.text import decode
from chatbot.transcripts.posts import Post, chat_of
from chatbot.transcripts.times import seconds_of, times_of

MEMBERS = r"c?\d+/messages\.(json|csv)"
NAMES = r"[^/]+/index\.json"
SPOKEN = ("Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23")  # the rest are notices
# CSV and text give a notice as a message by the one who caused it.
NOTICE = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a (thread\.|call that lasted .*)|Left the group\."
    r"|(Added|Removed) .* (to|from) the group\.|Changed the channel (icon\.|name[.:].*)"
)
MENTION = re.compile(r"<@!?(\d+)>")
EMOJI = re.compile(r"<a?(:\w+:)\d+>")
BANNER = re.compile(r"\s*={20,}\nGuild: .*\nChannel: (.*)\n")
FOOTER = re.compile(r"={20,}\nExported .*\n={20,}")
HEADER = re.compile(r"(?m)(?<=\n\n)\[(\d[^\[\]\n]{3,30}\d[:.]\d\d[^\[\]\n]{0,12})\] (.+?)(?: \(pinned\))?$")
SECTION = re.compile(r"(?m)^\{(Attachments|Embed|Components|Stickers|Reactions|Forwarded Message)\}$")
Json = Mapping[str, Any]


def is_chat(fields: Json) -> bool:
    return isinstance(fields.get("guild"), dict) and isinstance(fields.get("channel"), dict) and "messages" in fields


def read(record: Record) -> Iterator[Record]:
    posts = []
    for message in record.fields["messages"]:
        author, created = message["author"], seconds_of(message.get("timestamp"), day_first=True)
        embedded = (embed.get(key) for embed in message.get("embeds") or [] for key in ("title", "description"))
        text = _plain(message.get("content") or "\n".join(filter(None, embedded)), message.get("mentions") or [])
        spoken = str(message.get("type", "Default")) in SPOKEN
        posts.append(Post(_name(author), text * spoken, created, message.get("id"), bool(author.get("isBot"))))
    channel = record.fields["channel"]
    yield chat_of(posts, record.place, channel.get("name"), channel.get("id"))


def _name(user: Json) -> str:
    return str(user.get("nickname") or user["name"])


def _plain(text: str, mentioned: Sequence[Json] = ()) -> str:
    names = {str(user["id"]): _name(user) for user in mentioned}
    return EMOJI.sub(r"\1", MENTION.sub(lambda mention: f"@{names.get(mention[1], mention[1])}", text))


def is_package_header(names: Collection[str]) -> bool:
    return all(name in names for name in ("id", "timestamp", "contents"))


def is_message(fields: Json) -> bool:
    exported = all(name in fields for name in ("authorid", "author", "date", "content", "attachments"))
    return exported or is_package_header(fields)


def from_messages(records: Sequence[Record]) -> Iterator[Record]:
    rows = [record.fields for record in records]
    if is_package_header(rows[0]):  # they are all by its owner, the newest first
        posts = [
            Post("user", _plain(row["contents"] or ""), seconds_of(row["timestamp"], day_first=True), row["id"])
            for row in rows
        ]
        posts.sort(key=lambda post: (post.created or 0, str(post.id)))
    else:
        times = times_of([row["date"] for row in rows])
        posts = [Post(row["author"], _spoken(row["content"]), one) for row, one in zip(rows, times, strict=True)]
    yield chat_of(posts, records[0].place)


def _spoken(text: str) -> str:
    return "" if NOTICE.fullmatch(text.strip()) else _plain(text)


def from_text(text: str) -> Iterator[Record]:
    opening, *parts = HEADER.split(FOOTER.split(text)[0])
    posts = []
    for created, author, body in zip(times_of(parts[::3]), parts[1::3], parts[2::3], strict=True):
        said, *sections = SECTION.split(body)
        embedded = (words for kind, words in zip(sections[::2], sections[1::2], strict=True) if kind == "Embed")
        posts.append(Post(author, _spoken(said.strip() or "".join(embedded)), created))
    banner = BANNER.match(opening)
    yield chat_of(posts, "line 1", banner and banner[1])


def from_archive(members: Mapping[str, bytes], name: str) -> list[Record]:
    def records(path: str) -> list[Record]:
        text = decode(members[path], f"{name}, {path}")
        return from_table(text, is_package_header) if path.endswith(".csv") else from_json(text, f"{name}, {path}")

    indexes = [path for path in members if re.fullmatch(f"(.*/)?{NAMES}", path)]
    titles = {key: title for path in indexes for index in records(path) for key, title in index.fields.items()}
    chats = []
    for path in sorted(members):
        if re.fullmatch(f"(.*/)?{MEMBERS}", path) and (rows := records(path)):
            channel = path.split("/")[-2].removeprefix("c")
            chats += [replace(row, place=f"{path}, {row.place}") for row in rows if row.fault]
            for chat in from_messages(sound) if (sound := [row for row in rows if not row.fault]) else ():
                chats.append(
                    replace(chat, fields={**chat.fields, "id": channel, "title": titles.get(channel)}, place=path)
                )
    return chats
