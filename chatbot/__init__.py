"""Hold a conversation with a model, with no terminal in sight.

The names below are the public ones; docs/architecture.md shows them in use.
"""

from chatbot.assistant import Assistant, Finished, Wrote
from chatbot.backends.loading import open_backend
from chatbot.conversation import Conversation
from chatbot.errors import GriceError
from chatbot.messages import Draft, Message
from chatbot.settings import Settings, load_settings
from chatbot.store import Store

__all__ = [
    "Assistant",
    "Conversation",
    "Draft",
    "Finished",
    "GriceError",
    "Message",
    "Settings",
    "Store",
    "Wrote",
    "load_settings",
    "open_backend",
]
