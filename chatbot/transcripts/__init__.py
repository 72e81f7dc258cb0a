"""Chats as files: JSON Lines and Markdown both ways; tables, `Speaker: text` and others' exports inwards."""
