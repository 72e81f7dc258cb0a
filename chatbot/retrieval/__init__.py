"""Search of files and of old messages."""
