"""What endpoints, MCP servers and Grice's own server have in common."""

import os

from chatbot.errors import GriceError

LOOPBACK = ("localhost", "127.0.0.1", "::1")  # what is meant for these must not travel through a proxy


def read_key(variable: str, owner: str) -> str:
    """The bearer token in an environment variable. Empty if none is named."""
    key = os.environ.get(variable, "").strip()
    if variable and not (key and key.isascii() and key.isprintable()):
        raise GriceError(f"{owner} needs its key in the environment variable {variable}. Set it and try again.")
    return key
