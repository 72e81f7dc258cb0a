"""Summaries of whole documents. docs/summaries.md describes the methods."""
