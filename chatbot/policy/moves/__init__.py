"""A move is a function from a `Situation` to a `ReplyPlan`, or to None where it does not apply."""
