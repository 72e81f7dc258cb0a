"""Just enough English grammar for typed chat. Where a sentence does not parse, the rules built on it say nothing."""
