"""Chats on disk, in SQLite."""

from chatbot.store.chats import ChatSummary, Store, StoredChat

__all__ = ["ChatSummary", "Store", "StoredChat"]
