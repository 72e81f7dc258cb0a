"""A conversation, and the threads that answer and annotate it."""
