"""`python -m tui` is the `grice` command."""

from tui.cli import main

main()
