"""Analyze many conversations, and keep count of what was found."""
