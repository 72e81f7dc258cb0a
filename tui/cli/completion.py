"""grice completion: the script that teaches a shell Grice's commands, models and chats."""

import click
from click import shell_completion

from tui.cli.output import write

SHELLS = {
    "bash": shell_completion.BashComplete,
    "zsh": shell_completion.ZshComplete,
    "fish": shell_completion.FishComplete,
}


@click.command()
@click.argument("shell", type=click.Choice(list(SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
    bash:  eval "$(grice completion bash)"    in ~/.bashrc
    zsh:   eval "$(grice completion zsh)"     in ~/.zshrc
    fish:  grice completion fish | source     in config.fish
    """
    write(SHELLS[shell](context.find_root().command, {}, "grice", "_GRICE_COMPLETE").source())
