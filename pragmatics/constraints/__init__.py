"""The length and the form that a turn asks for."""
