"""Chats as files: JSON Lines and Markdown both ways, and ChatGPT's export inwards."""
