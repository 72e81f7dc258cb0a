"""Chats on disk, in SQLite."""

from chatbot.store.chats import ChatSummary, Store

__all__ = ["ChatSummary", "Store"]
