"""`respond` behind OpenAI's chat protocol."""
