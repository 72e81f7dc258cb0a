"""Find, download, convert and remove models."""
