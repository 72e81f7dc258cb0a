"""The Textual app, and the one factory that both `grice` and the tests open it with."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from textual.app import App
from textual.binding import Binding
from textual.driver import Driver

from chatbot.backends.loading import prepare_backend
from chatbot.chat.analyst import Opener
from chatbot.chat.conversation import Conversation
from chatbot.chat.remote_analyzer import RemoteAnalyzer
from chatbot.chat.worker import Preparer
from chatbot.errors import GriceError
from chatbot.settings import Settings, save_setting
from chatbot.store import Store
from tui.commands.dispatch import CommandScreen
from tui.render.cells import count_spacing_marks, pin_columns
from tui.render.themes import THEMES
from tui.screens.chat import ChatScreen

REAL_MODELS = partial(prepare_backend, in_helper=True, hurry=True)


def _palette_commands() -> type:
    from tui.commands.palette import PaletteCommands

    return PaletteCommands


class GriceApp(App[None]):
    TITLE = "Grice"
    CSS_PATH = "grice.tcss"
    COMMANDS = {_palette_commands}
    BINDINGS = [Binding("ctrl+c", "interrupt", show=False)]

    def __init__(self, settings: Settings, make_screen: Callable[[], ChatScreen]) -> None:
        count_spacing_marks()
        super().__init__()
        for theme in THEMES:
            self.register_theme(theme)
        if settings.theme not in self.available_themes:
            raise GriceError(
                f"No theme is called {settings.theme}. "
                f"Set theme in {settings.file} to one of {', '.join(self.available_themes)}."
            )
        self.theme = settings.theme
        self.animation_level = "none"
        self.chat = make_screen()

    def get_driver_class(self) -> type[Driver]:
        class PinningDriver(super().get_driver_class()):  # type: ignore[misc]
            def write(self, data: str) -> None:
                super().write(pin_columns(data))

        return PinningDriver

    def get_default_screen(self) -> ChatScreen:
        return self.chat

    def on_ready(self) -> None:
        self.watch(self, "theme", self._keep_theme, init=False)

    def _keep_theme(self, theme: str) -> None:
        with self.chat.reporting():
            save_setting(self.chat.model.settings, "theme", theme)

    def action_interrupt(self) -> None:
        """Ctrl+C with nothing selected to copy."""
        if not self.chat.model.worker.stop_next(self.chat.conversation):
            self.chat.tell("Press ctrl+q to quit.")

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which hold what was said."""
        from rich.traceback import Traceback

        self.panic(Traceback(width=None))


@contextmanager
def open_app(
    settings: Settings,
    *,
    private: bool = False,
    chat: str | None = None,
    resume: bool = False,
    prepare: Preparer = REAL_MODELS,
    analyze: Opener = RemoteAnalyzer,
) -> Iterator[GriceApp]:
    with Store() as private_store, private_store if private else Store(settings.database) as store:
        conversation = Conversation.begin(store, settings.find_persona(), chat=chat, resume=resume)
        app = GriceApp(settings, partial(CommandScreen, settings, prepare, analyze, conversation, private_store))
        with closing(app.chat.model.worker), closing(app.chat.analyst):
            yield app
