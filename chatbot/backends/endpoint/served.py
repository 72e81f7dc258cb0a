"""Ask a server which model it serves, and how much that model can read and write."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from chatbot.backends.endpoint.connection import Connection, RejectedError, not_compatible
from chatbot.errors import GriceError

# In the list of models: vLLM's, OpenRouter's, Groq's, Mistral's and llama-server's.
CONTEXT_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length", "n_ctx")
OLD_OLLAMA_CONTEXT = 2048  # the smallest default of the releases that do not report theirs


@dataclass(frozen=True)
class Served:
    """A size of 0 is one that the server does not tell."""

    model: str
    context: int = 0
    longest_reply: int = 0
    by_ollama: bool = False


async def find_model(connection: Connection, name: str, model: str) -> Served:
    """With no `model`, the first that the server lists."""
    try:
        listed = _by_id(await connection.json("models"), name)
    except RejectedError:
        if not model:
            raise
        listed = {}
    model = model or next(iter(listed), "")
    if not model:
        raise GriceError(f"{name} lists no models. Name one as {name}:MODEL, or set its model in settings.toml.")
    facts = listed.get(model) or listed.get(model.partition(":")[0]) or {}  # OpenRouter's variants, such as :nitro
    tables = [table for table in (facts, facts.get("meta"), facts.get("top_provider")) if isinstance(table, dict)]
    if context := _least(table.get(field) for table in tables for field in CONTEXT_FIELDS):
        return Served(model, context, _least(table.get("max_completion_tokens") for table in tables))
    if await _running(connection) is None:
        return Served(model)
    # Ollama tells the context only of a loaded model, and another program may have loaded it with a larger one.
    with suppress(GriceError):  # the first reply then says what is wrong
        await connection.json("../api/generate", {"model": model, "stream": False})
    return Served(model, by_ollama=True)


async def ollama_context(connection: Connection, model: str, assumed: int) -> int:
    """0 if the model is not loaded. `assumed` is the user's word, for a release that does not tell."""
    for loaded in await _running(connection) or []:
        if _tagged(model) in (_tagged(loaded.get("name")), _tagged(loaded.get("model"))):
            return _least([loaded.get("context_length")]) or assumed or OLD_OLLAMA_CONTEXT
    return 0


async def _running(connection: Connection) -> list[dict[str, Any]] | None:
    """The models that Ollama has loaded, or None from any other server."""
    with suppress(GriceError, LookupError, TypeError):
        return [one for one in (await connection.json("../api/ps"))["models"] or [] if isinstance(one, dict)]
    return None


def _by_id(listing: Any, name: str) -> dict[str, dict[str, Any]]:
    try:
        return {model["id"]: model for model in (listing if isinstance(listing, list) else listing["data"] or [])}
    except (LookupError, TypeError) as error:
        raise not_compatible(name) from error


def _least(sizes: Any) -> int:
    return min((size for size in sizes if isinstance(size, int) and size > 0), default=0)


def _tagged(model: object) -> str:
    return str(model).lower().removesuffix(":latest")
