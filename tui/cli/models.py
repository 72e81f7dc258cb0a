"""grice models: list, fetch and remove models."""

from typing import Any

import click

from chatbot.models.cache import CachedModel, find_cached
from chatbot.models.names import known_models, split_name
from chatbot.settings import Settings, load_settings
from tui.cli.options import backend_option, complete_model, json_option, weights_option, yes_option
from tui.cli.output import confirm, notice, progress_bar, write, write_json, write_table
from tui.render.wording import file_size


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def models(context: click.Context, as_json: bool) -> None:
    """List, fetch and remove models."""
    if context.invoked_subcommand is None:
        context.invoke(list_models, as_json=as_json)
    elif as_json:
        raise click.UsageError(f"Put --json after the command: grice models {context.invoked_subcommand} --json")


def _record(name: str, settings: Settings) -> dict[str, Any]:
    model = CachedModel(settings.cache, name)
    converted, download = model.converted_sizes(), model.download_size()
    endpoint = settings.endpoints.get(name)
    return {
        "name": name,
        "default": name == settings.model,
        "local": model.local,
        "endpoint": endpoint and endpoint.url,
        "converted_bytes": converted,
        "download_bytes": download,
        "size_bytes": download + sum(converted.values()),
    }


def _show(records: list[dict[str, Any]], as_json: bool) -> None:
    rows = []
    for record in records:
        if as_json:
            write_json(record)
            continue
        parts = record["converted_bytes"] | {"download": record["download_bytes"]}
        held = ", ".join(f"{part} {file_size(size)}" for part, size in parts.items() if size)
        size = file_size(record["size_bytes"]) if held else "-"
        rows.append(
            (
                record["name"],
                size,
                record["endpoint"] or held or ("your own files" if record["local"] else "not fetched"),
            )
        )
    write_table(("model", "size", "holds"), rows)


@models.command("list")
@json_option
def list_models(as_json: bool) -> None:
    """List fetched models with their sizes, then endpoints and suggestions."""
    settings = load_settings()
    _show([_record(name, settings) for name in known_models(settings)], as_json)


@models.command()
@click.argument("model", required=False, shell_complete=complete_model)
@weights_option
@backend_option
@json_option
def fetch(as_json: bool, **flags: object) -> None:
    """Download and convert a model, and the encoders that check its work, so that all works offline."""
    from chatbot.chat.prefetch import prefetch

    settings = load_settings(**flags)
    with progress_bar() as report:
        name = prefetch(settings, report)
    _show([_record(name, settings)], as_json)


@models.command()
@click.argument("model", shell_complete=complete_model)
@click.option("--keep-download", is_flag=True, help="Leave the original in the Hugging Face cache, for other programs.")
@yes_option
@json_option
def remove(model: str, keep_download: bool, yes: bool, as_json: bool) -> None:
    """Delete a model's converted files, and what Grice downloaded of it. Other programs' files and yours stay."""
    settings = load_settings()
    cached = find_cached(settings.cache, model)
    shared = " and its download in the Hugging Face cache" if cached.own_downloads() and not keep_download else ""
    confirm(f"Remove {cached.name}{shared}?", yes)
    kept = sum(file.stat().st_size for file in cached.foreign_downloads())
    freed = cached.remove(keep_download=keep_download)
    if as_json:
        write_json({"name": cached.name, "freed_bytes": freed})
    else:
        write(f"Removed {cached.name}, freeing {file_size(freed)}.")
    if kept and not keep_download:
        notice(
            f"Kept {file_size(kept)} in the Hugging Face cache, which another program or Grice 0.1.0 downloaded. "
            f"If nothing else needs it, delete it with: hf cache rm model/{split_name(cached.name)[0]}"
        )
