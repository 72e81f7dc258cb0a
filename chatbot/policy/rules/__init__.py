"""A rule watches a reply's sentences as they pass the gate."""
