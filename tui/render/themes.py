"""Grice's own two themes. Textual's are on offer too."""

from textual.theme import Theme

THEMES = (
    Theme(
        "grice-dark",
        primary="#8ab4f8",
        secondary="#c3a6ff",
        accent="#f2b880",
        success="#8fd3a7",
        warning="#eac875",
        error="#f28b92",
        foreground="#dfe2ea",
        background="#14161c",
        surface="#1b1e27",
        panel="#262a36",
        dark=True,
    ),
    Theme(
        "grice-light",
        primary="#2a5db0",
        secondary="#7445b8",
        accent="#a85a12",
        success="#237a48",
        warning="#8f6a00",
        error="#b8323f",
        foreground="#24272e",
        background="#fbfaf7",
        surface="#f1efe9",
        panel="#e4e1d8",
        dark=False,
    ),
)
