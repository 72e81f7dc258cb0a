"""Translations of whole documents. docs/translation.md describes the method."""
