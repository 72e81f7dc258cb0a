"""The commands, as the command palette finds them."""

from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider

from tui.commands.registry import COMMANDS, Command


class PaletteCommands(Provider):
    def _entry(self, command: Command) -> tuple[str, Callable[[], object]]:
        label = f"{command.name:<10} {command.about}" + (f"  ({command.key})" if command.key else "")
        return label, partial(self.screen.run_action, f"command('{command.name}')")

    async def discover(self) -> Hits:
        for command in COMMANDS.values():
            yield DiscoveryHit(*self._entry(command))

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for command in COMMANDS.values():
            label, run = self._entry(command)
            if score := matcher.match(label):
                yield Hit(score + 100 * command.name.startswith(query.lower()), matcher.highlight(label), run)
