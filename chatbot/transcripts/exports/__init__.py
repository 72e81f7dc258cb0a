"""The exports of chat apps. Each module turns one app's files into a record for each conversation."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from chatbot.errors import GriceError
from chatbot.files.records import Record
from chatbot.transcripts.exports import chatgpt, claude, discord, slack, telegram, whatsapp

# The members of each app's zip file that hold its chats. The rest may be gigabytes of pictures and uploads.
MEMBERS = (
    (r"conversations([-_]\d+)?\.json", ""),
    (discord.MEMBERS, discord.NAMES),
    (slack.MEMBERS, slack.NAMES),
    (r"result\.json", ""),
    (whatsapp.MEMBERS, ""),
    (r".*\.(jsonl?|ndjson|[ct]sv|txt|md|srt|vtt|parquet|xls[xm]|ods)(\.gz)?", ""),
)
A_CHAT_A_RECORD = (
    ("ChatGPT", chatgpt.is_chat, chatgpt.read),
    ("Claude", claude.is_chat, claude.read),
    ("Discord", discord.is_chat, discord.read),
    ("Slack", slack.is_chat, slack.read),
    ("Telegram", telegram.is_chat, telegram.read),
)
A_MESSAGE_A_RECORD = (
    ("Discord", discord.is_message, discord.from_messages),
    ("Slack", slack.is_message, slack.from_messages),
)
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError)


def choose_members(paths: list[str]) -> list[str]:
    """Those with chats, and those that name the people and channels in them."""

    def matching(pattern: str) -> list[str]:
        return [path for path in paths if re.fullmatch(rf"(?is)(.*/)?({pattern})", path)]

    kinds = ((matching(chats), matching(names), names) for chats, names in MEMBERS)
    return next((chats + found for chats, found, names in kinds if chats and (found or not names)), [])


def from_archive(members: Mapping[str, bytes], name: str) -> list[Record]:
    """Empty unless it is an export whose files make sense only together."""
    try:
        return slack.from_archive(members, name) or discord.from_archive(members, name)
    except MISSHAPEN as error:
        raise GriceError(f"{name} is not laid out as Slack or Discord exports it. Export it again.") from error


def from_exports(records: Sequence[Record]) -> list[Record]:
    """Records that are no app's are left as they are."""
    sound = [record for record in records if not record.fault]
    for app, is_message, read in A_MESSAGE_A_RECORD:
        if sound and all(is_message(record.fields) for record in sound):
            return [*_checked(app, sound[0], read(sound)), *(record for record in records if record.fault)]
    return [chat for record in records for chat in _chats(record)]


def _chats(record: Record) -> list[Record]:
    for app, is_chat, read in A_CHAT_A_RECORD:
        if is_chat(record.fields):
            return _checked(app, record, read(record))
    return [record]


def _checked(app: str, record: Record, chats: Iterable[Record]) -> list[Record]:
    try:
        return list(chats)
    except MISSHAPEN:
        return [replace(record, fault=f"a conversation is not laid out as {app} exports them")]
