"""Who said what: the terms that every other package shares."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

LOOK_BACK = 40  # the earlier turns that bear on the reading of one
CONTEXT_TURNS = 2  # those of them that the model of acts reads


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"


@dataclass(frozen=True)
class Utterance:
    """`evidence` is the text of the files that came with it. With no `time`, it is being said now."""

    role: Role
    content: str
    evidence: str = ""
    time: datetime | None = None


def encodable(text: str) -> str:
    """Mark half of a surrogate pair, which JSON and command lines can hold and UTF-8 cannot. No offset moves."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)
