"""Hold a conversation with a model, with no terminal in sight.

The names below are the public ones; docs/library.md shows them in use.
"""

from chatbot.backends.loading import open_backend
from chatbot.backends.protocol import Backend
from chatbot.chat.assistant import Asked, Assistant, Began, Called, Finished, Reading, Thought, Wrote
from chatbot.chat.conversation import Conversation
from chatbot.errors import GriceError
from chatbot.messages import Attachment, Chat, Draft, FinishReason, Message
from chatbot.settings import Settings, load_settings
from chatbot.store import Store

__all__ = [
    "Asked",
    "Assistant",
    "Attachment",
    "Backend",
    "Began",
    "Called",
    "Chat",
    "Conversation",
    "Draft",
    "FinishReason",
    "Finished",
    "GriceError",
    "Message",
    "Reading",
    "Settings",
    "Store",
    "Thought",
    "Wrote",
    "load_settings",
    "open_backend",
]
