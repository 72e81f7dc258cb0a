"""Analyze many conversations, one at a time, and keep count of what was found."""
