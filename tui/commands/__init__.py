"""What the app can be told to do. Slash commands, keys, the palette and the help all come from one table."""

# Importing a module registers its commands, in the order that the help lists them.
from tui.commands import chats, checking, documents, replies, setup  # noqa: F401
