"""The `grice` command. Each subcommand imports what is slow only when it runs."""

import gc
import os
import sys
from typing import Any

import click

from chatbot.errors import explain
from chatbot.settings import load_settings
from tui.cli.analyze import analyze
from tui.cli.ask import ask
from tui.cli.bench import bench
from tui.cli.calibrate import calibrate
from tui.cli.chats import chats
from tui.cli.completion import completion
from tui.cli.evaluate import evaluate
from tui.cli.feedback import feedback
from tui.cli.knowledge import knowledge, memory
from tui.cli.models import models
from tui.cli.options import complete_chat, reply_options
from tui.cli.output import notice
from tui.cli.serve import serve
from tui.cli.summarize import summarize
from tui.cli.train import train
from tui.cli.translate import translate
from tui.cli.words import words

INTERRUPTED, BROKEN_PIPE = 130, 141  # as a shell reports these signals


class Grice(click.Group):
    """Turns every failure into one line. GRICE_DEBUG=1 lets the traceback through."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except Exception as error:
            if os.environ.get("GRICE_DEBUG"):
                raise
            if isinstance(error, OSError) and not error.filename:
                # Output has failed. Python would try it again on exit, and complain.
                sys.stdout = open(os.devnull, "w")  # noqa: SIM115
            if isinstance(error, BrokenPipeError):
                ctx.exit(BROKEN_PIPE)
            notice(f"grice: {explain(error)}")
            ctx.exit(1)


@click.group("grice", cls=Grice, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-c", "--continue", "resume", is_flag=True, help="Open the latest chat.")
@click.option("--chat", metavar="ID", shell_complete=complete_chat, help="Open this chat.")
@click.option("--private", is_flag=True, help="Keep nothing on disk.")
@reply_options
@click.version_option(package_name="grice")
@click.pass_context
def grice(ctx: click.Context, /, resume: bool, chat: str | None, private: bool, **flags: object) -> None:
    """A private chatbot for the terminal. With no command, opens the chat app."""
    if ctx.invoked_subcommand:
        if resume or chat or private or any(value is not None for value in flags.values()):
            raise click.UsageError(f"Put options after the command: grice {ctx.invoked_subcommand} [OPTIONS]")
        return
    if private and (resume or chat):
        raise click.UsageError("A private chat cannot continue a saved one.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("The app needs a terminal. In a pipe or a script, use: grice ask")
    # Starting makes many objects and little garbage. At its usual pace the collector would take a tenth of the time.
    gc.set_threshold(50_000)
    settings = load_settings(**flags)
    from tui.app import open_app

    with open_app(settings, private=private, chat=chat, resume=resume) as app:
        app.run()
    ctx.exit(app.return_code or 0)


for command in (
    *(analyze, ask, bench, calibrate, chats, completion, evaluate, feedback, knowledge, memory, models),
    *(serve, summarize, train, translate, words),
):
    grice.add_command(command)


def main() -> None:
    # A stream that the shell has closed is None.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    # Output that is piped on is UTF-8 whatever the locale, as JSON must be.
    sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")  # type: ignore[union-attr]
    grice(prog_name="grice")
