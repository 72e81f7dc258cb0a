"""What a result records, so that it can be made again."""

from importlib.metadata import version


def versions(*more: str) -> dict[str, str]:
    return {name: version(name) for name in ("grice", "torch", "transformers", "peft", *more)}
