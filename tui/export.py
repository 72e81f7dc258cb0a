"""Exported chats."""

from chatbot.transcripts.export import export_text, format_for, save_export

__all__ = ["export_text", "format_for", "save_export"]
