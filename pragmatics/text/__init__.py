"""Sentences, words and grammar, by rules and word lists."""
