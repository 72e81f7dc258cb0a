"""The harness behind `grice eval`: each figure with its baselines and a bootstrap interval."""
