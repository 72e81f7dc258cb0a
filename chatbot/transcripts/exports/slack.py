"""Slack's export: one channel's file for a day, or the zip file of a workspace."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from chatbot.files.records import Record, from_json
from chatbot.files.text import decode
from chatbot.transcripts import shapes
from chatbot.transcripts.posts import Post, chat_of

MEMBERS = r"[^/]+/\d{4}-\d\d-\d\d\.json"
NAMES = r"(org_)?users\.json|channels\.json"
SPOKEN = (
    None,
    "bot_message",
    "thread_broadcast",
    "reply_broadcast",
    "file_share",
    "me_message",
)  # the rest are notices
STAMP = re.compile(r"\d{9,10}\.\d+")
NOT_SLACKS = ("role", *shapes.RESPONSE, *shapes.CONVERSATION_ID)
REFERENCE = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
Json = Mapping[str, Any]


def is_message(fields: Json) -> bool:
    typed = fields.get("type") == "message" or ("text" in fields and isinstance(fields.get("ts"), str))
    return typed and bool(STAMP.fullmatch(str(fields.get("ts")))) and not shapes.named(fields, NOT_SLACKS)


def is_chat(fields: Json) -> bool:
    """As the API gives a channel's history."""
    messages = fields.get("messages")
    return isinstance(messages, list) and any(isinstance(one, dict) and is_message(one) for one in messages[:1])


def read(record: Record) -> Iterator[Record]:
    yield _channel(record.fields["messages"], {}, record.place)


def from_messages(records: Sequence[Record]) -> Iterator[Record]:
    yield _channel([record.fields for record in records], {}, records[0].place)


def from_archive(members: Mapping[str, bytes], name: str) -> list[Record]:
    def listed(path: str) -> list[Json]:
        return [record.fields for record in from_json(decode(members[path], f"{name}, {path}"), f"{name}, {path}")]

    channels: defaultdict[str, list[Json]] = defaultdict(list)
    for path in sorted(members):
        if re.fullmatch(f"(.*/)?{MEMBERS}", path):
            channels[path.split("/")[-2]] += filter(is_message, listed(path))
    if not any(channels.values()):
        return []
    known = {one["id"]: one for path in members if re.fullmatch(f"(.*/)?({NAMES})", path) for one in listed(path)}
    return [_channel(messages, known, f"#{channel}", channel) for channel, messages in channels.items()]


def _channel(messages: Sequence[Json], known: Mapping[str, Json], place: str, channel: str | None = None) -> Record:
    """A thread's replies follow the message that they answer. `known` has the users and the channels by id."""
    profiles = {one["user"]: one["user_profile"] for one in messages if one.get("user") and one.get("user_profile")}
    names = {key: _name(about) or key for key, about in {**profiles, **known}.items()}
    posts = []
    for message in sorted(messages, key=lambda one: (float(one.get("thread_ts") or one["ts"]), float(one["ts"]))):
        user = message.get("user") or ""
        speaker = names.get(user) or message.get("username") or _name(message.get("bot_profile") or {}) or user
        bot = bool(message.get("bot_id") or known.get(user, {}).get("is_bot") or user == "USLACKBOT")
        post = Post(speaker or "bot", _text(message, names), float(message["ts"]), message["ts"], bot)
        posts.append(post if (message.get("subtype") or None) in SPOKEN else replace(post, text=""))
    return chat_of(posts, place, channel and f"#{channel}", channel)


def _name(about: Json) -> str:
    profile = about.get("profile") or {}
    return str(
        about.get("real_name") or profile.get("real_name") or about.get("display_name") or about.get("name") or ""
    )


def _text(message: Json, names: Mapping[str, str]) -> str:
    def shown(reference: re.Match[str]) -> str:
        target, label = reference.groups()
        if target[0] in "@#":
            return f"{target[0]}{names.get(target[1:]) or label or target[1:]}"
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and not target.rstrip("/").endswith(label) else label or target

    # A bot may put all its words in attachments, or in blocks.
    blocks = [block["text"].get("text") for block in message.get("blocks") or [] if isinstance(block.get("text"), dict)]
    attached = [one.get("text") or one.get("fallback") for one in message.get("attachments") or []]
    text = message.get("text") or "\n".join(filter(None, [*blocks, *attached]))
    return REFERENCE.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
