"""Read the TOML files in which modules keep their word lists, prompts and tables."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def table(module: str, name: str) -> dict[str, Any]:
    """The TOML file that lies beside `module`."""
    return tomllib.loads(Path(module).with_name(f"{name}.toml").read_text("utf-8"))


@cache
def word_list(module: str, name: str, key: str) -> frozenset[str]:
    return frozenset(table(module, name)[key].split())
