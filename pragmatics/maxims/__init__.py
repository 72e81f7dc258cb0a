"""Grice's four maxims, a file each, and the checks that they draw on."""
