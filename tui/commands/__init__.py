"""What the app can be told to do. Slash commands, keys, the palette and the help all come from one table."""

# Importing a module registers its commands.
from tui.commands import chats, checking, documents, files, knowledge, models, replies, screen, speech, tools  # noqa: F401
