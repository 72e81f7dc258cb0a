"""Print docs/commands.md from the command line's own help. `make docs` saves it."""

import inspect
import re

import click

from tui.cli import grice

OPENING = """# Commands

`make docs` writes this page from `grice --help`. [Usage](usage.md#the-command-line) has examples, exit statuses and
the fields of `--json`."""


def contexts(command=grice, parent=None):
    """Of every command, each before those under it."""
    context = click.Context(command, parent, command.name)
    yield context
    for _, child in sorted(getattr(command, "commands", {}).items()):
        yield from contexts(child, context)


def _section(context, earlier):
    """An option that was last described in the same words, in the same group, is only named."""
    command = context.command
    options = [one.get_help_record(context) for one in command.params if isinstance(one, click.Option)]
    options = [(f"`{names}`", about) for names, about in filter(None, options)]
    yield f"{'##' if context.command_path.count(' ') < 2 else '###'} {context.command_path}"
    yield f"`{' '.join([context.command_path, *command.collect_usage_pieces(context)])}`"
    yield re.sub(r"(?s)\x08\n(.*)", r"```text\n\1\n```", inspect.cleandoc(command.help))
    if new := [option for option in options if option not in earlier.items()]:
        rows = [f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in option)} |" for option in new]
        yield "\n".join(["| option | meaning |", "|---|---|", *rows])
    if known := [names for names, about in options if (names, about) in earlier.items()]:
        yield f"As above: {', '.join(known)}."
    earlier.update(options)


def reference():
    blocks, described = [OPENING], {}
    for context in contexts():
        blocks += _section(context, described.setdefault(tuple(context.command_path.split()[:2]), {}))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
