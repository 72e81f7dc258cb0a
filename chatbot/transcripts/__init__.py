"""Chats as files. Any format is read into records, and a record becomes a transcript or an example to train on."""
