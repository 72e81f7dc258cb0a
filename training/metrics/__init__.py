"""Metrics, and figures with their baselines and bootstrap intervals, for training runs and `grice eval` alike."""
