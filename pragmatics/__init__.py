"""What a turn does and how well a reply cooperates. Imports nothing else of Grice."""

from pragmatics.dialogue import Role, Utterance

__all__ = ["Role", "Utterance"]
