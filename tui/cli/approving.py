"""Ask at the terminal whether a tool may run."""

import sys

import click

from chatbot.messages import Approval
from tui.cli.output import notice
from tui.render.calls import spelt_out


def ask_approval(approval: Approval) -> None:
    name = approval.call.name
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        notice(f"{name} needs your approval, and there is no terminal to ask at. To allow it, add: --allow {name}")
        return
    click.echo(f"The model wants to run {name} with:\n{spelt_out(approval.call)}", err=True)
    choices = click.Choice(["y", "a", "n"], case_sensitive=False)
    answer = click.prompt("Run it? y: once, a: always, n: no", default="n", type=choices, show_choices=False, err=True)
    approval.granted, approval.always = answer != "n", answer == "a"
