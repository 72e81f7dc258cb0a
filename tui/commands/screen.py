"""Commands on the app itself: its colours, its panel, its help and the way out."""

from chatbot.errors import GriceError
from tui.commands.registry import COMMANDS, Call, command, matching
from tui.screens.chat import ChatScreen
from tui.screens.help import HelpScreen
from tui.widgets.suggestions import Suggestion


def _themes(screen: ChatScreen, typed: str) -> list[Suggestion]:
    themes = sorted(
        screen.app.available_themes.values(), key=lambda theme: (not theme.name.startswith("grice"), theme.name)
    )
    return matching({theme.name: "dark" if theme.dark else "light" for theme in themes}, typed)


@command("theme", "Change the colours", "NAME", suggest=_themes)
def theme(call: Call) -> None:
    if call.argument not in call.screen.app.available_themes:
        raise GriceError(f"No theme is called {call.argument}. Type /theme and a space to see them.")
    call.screen.app.theme = call.argument


@command("panel", "Show or hide how turns were read and scored", key="f2")
def panel(call: Call) -> None:
    call.screen.toggle_panel()


@command("help", "Show keys and commands", key="f1")
def show_help(call: Call) -> None:
    commands = [
        (f"/{one.name} {one.argument}", one.about + (f" ({one.key})" if one.key else "")) for one in COMMANDS.values()
    ]
    call.screen.app.push_screen(HelpScreen(commands))


@command("quit", "Quit; your draft is kept", key="ctrl+q")
def quit_app(call: Call) -> None:
    call.screen.app.exit()
