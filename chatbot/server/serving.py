"""Put a server together, from the settings to a listening socket."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from chatbot.backends.engines import Engines
from chatbot.backends.loading import open_backend
from chatbot.backends.protocol import Backend
from chatbot.chat.toolbox import Toolbox
from chatbot.errors import GriceError
from chatbot.models.encoders import fetch_encoders
from chatbot.progress import Progress, Reporter
from chatbot.server.answering import Answerer
from chatbot.server.app import Server, address_of, bound, make_app
from chatbot.server.guard import guarded, load_key
from chatbot.server.jobs import Jobs
from chatbot.server.lending import on_loan
from chatbot.settings import Settings
from pragmatics import Role, Utterance

WARM_UP = (Utterance(Role.USER, "Why do bakers knead dough?"), Utterance(Role.ASSISTANT, "It builds gluten."))


@dataclass(frozen=True)
class Service:
    """`parallel` is how many requests an endpoint gets at once. A local model takes one."""

    host: str = "127.0.0.1"
    port: int = 0
    hosts: Collection[str] = ()
    origins: Collection[str] = ()
    shared: Collection[str] = ()
    parallel: int = 8


@dataclass(frozen=True)
class Ready:
    url: str
    key: str
    model: str


@contextmanager
def prepared(
    settings: Settings,
    service: Service,
    report: Reporter,
    ready: Callable[[Ready], object],
    load: Callable[[Settings, Reporter], Backend] = open_backend,
) -> Iterator[tuple[Server, Callable[[], None]]]:
    """The server, and a function that runs it until a signal comes or its `should_exit` is set."""
    settings.find_persona()
    with ExitStack() as stack:
        listener, key = stack.enter_context(bound(service.host, service.port)), load_key(settings.server_key)
        backend, address = stack.enter_context(closing(load(settings, report))), address_of(listener)
        models = stack.enter_context(Engines(settings, backend=backend))
        toolbox = stack.enter_context(closing(Toolbox(settings)))
        toolbox.stop_logging()
        if "tools" in service.shared:
            toolbox.tools(report)
            for problem in toolbox.problems.values():
                report(Progress("Starting tools", warning=problem))
        if not settings.plain:
            with suppress(GriceError):  # a reply that it affects says so
                fetch_encoders(report)
                models.annotator.prepare()
                models.annotator.analyze_last(WARM_UP)
        jobs = stack.enter_context(closing(Jobs(service.parallel if backend.engine == "endpoint" else 1, models.rest)))
        app = make_app(Answerer(models, toolbox, service.shared), jobs)
        stack.enter_context(on_loan(settings, backend, address))
        app = guarded(app, key, (service.host, listener.getsockname()[0], *service.hosts), service.origins)
        server = Server(app, partial(ready, Ready(f"{address}/v1", key, backend.name)))
        yield server, partial(server.run, [listener])
