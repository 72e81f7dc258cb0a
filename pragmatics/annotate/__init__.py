"""What a turn does and means: acts, intents, deixis, presupposition, implicature and tone."""
