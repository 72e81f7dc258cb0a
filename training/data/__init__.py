"""From files to what a model learns from: rows, examples, a corpus, tokens and batches."""
