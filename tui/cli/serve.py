"""grice serve: the model, with the layer, for other programs."""

import re
import signal
import sys
from contextlib import ExitStack
from typing import Any

import click

from chatbot.settings import load_settings
from tui.cli.options import json_option, reply_options
from tui.cli.output import notice, progress_bar, write, write_json

SHARED = ("memory", "knowledge", "tools")
ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/\s*]+")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--allow-host", "hosts", metavar="NAME", multiple=True, help="Another name that clients may call it by.")
@click.option("--allow-origin", "origins", metavar="URL", multiple=True, help="A web page's origin that may use it.")
@click.option(
    "--share",
    "shared",
    type=click.Choice(SHARED, False),
    multiple=True,
    help="Let clients use this of yours. Repeatable.",
)
@click.option(
    "--parallel",
    type=click.IntRange(1, 256),
    default=8,
    show_default=True,
    help="Requests that an endpoint gets at once.",
)
@reply_options
@json_option
def serve(
    port: int,
    host: str,
    hosts: tuple[str, ...],
    origins: tuple[str, ...],
    shared: tuple[str, ...],
    parallel: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Serve OpenAI's chat protocol. The model grice has the layer on, and any other name is plain."""
    origins = tuple(origin.lower().rstrip("/") for origin in origins)
    if not all(map(ORIGIN.fullmatch, origins)):
        raise click.UsageError("--allow-origin takes a scheme and a host, such as http://localhost:3000.")
    if flags["tools"] and "tools" not in shared:
        raise click.UsageError("--tools is for clients only with --share tools.")
    settings = load_settings(**flags)
    from chatbot.server.serving import Ready, Service, prepared

    def announce(ready: Ready) -> None:
        if as_json:
            write_json({"url": ready.url, "key": ready.key})
        else:
            write(ready.url)
            notice(f"Serving {ready.model} as grice. The key is in {settings.server_key}. Ctrl+C stops it.")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    service = Service(host, port, hosts, origins, shared, parallel)
    with ExitStack() as stack:
        with progress_bar() as report:
            _, run = stack.enter_context(prepared(settings, service, report, announce))
        run()
