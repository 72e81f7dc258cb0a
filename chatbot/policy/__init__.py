"""The reply policy: turn the reading of a turn into a plan, and hold the model to it. See docs/replies.md."""
