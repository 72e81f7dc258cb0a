"""`grice bench`: speed, quality and memory, each beside its baseline in the same run."""
