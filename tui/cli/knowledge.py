"""grice knowledge and grice memory: what Grice answers from, besides the model."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from chatbot.messages import Source
from chatbot.settings import load_settings
from chatbot.store import Store
from tui.cli.options import json_option, yes_option
from tui.cli.output import confirm, notice, progress_bar, write, write_json, write_table
from tui.render.wording import counted, held

if TYPE_CHECKING:
    from chatbot.knowledge.index import Root


@click.group()
def knowledge() -> None:
    """Add files, folders and Kiwix archives, to be answered from."""


@knowledge.command("add")
@click.argument("paths", metavar="PATH...", nargs=-1, type=click.Path())
@click.option("--all-languages", is_flag=True, help="Also ready English passages for questions in other languages.")
@json_option
def add_sources(paths: tuple[str, ...], all_languages: bool, as_json: bool) -> None:
    """Index them. Later changes to them are found without this, except for recordings."""
    from chatbot.knowledge import managing

    if not (paths or all_languages):
        raise click.UsageError("Give a file, a folder or a Kiwix archive: grice knowledge add ~/notes")
    with progress_bar() as report:
        roots = managing.add_sources(load_settings(), paths, report, all_languages)
    _show(roots, as_json)


@knowledge.command("list")
@json_option
def list_sources(as_json: bool) -> None:
    """List what was added, with the files that are indexed and skipped."""
    from chatbot.knowledge import managing

    with progress_bar() as report:
        roots = managing.list_sources(load_settings(), report)
    _show(roots, as_json)


def _show(roots: Sequence["Root"], as_json: bool) -> None:
    for root in roots if as_json else ():
        write_json(asdict(root))
    if not as_json:
        write_table(("source", "holds"), [(root.path, held(root.files, root.skipped)) for root in roots])


@knowledge.command()
@click.argument("text", nargs=-1, required=True)
@json_option
def search(text: tuple[str, ...], as_json: bool) -> None:
    """Print the passages that bear on TEXT, the best first."""
    from chatbot.knowledge import managing

    with progress_bar() as report:
        sources = managing.search_sources(load_settings(), " ".join(text), report)
    for source in sources if as_json else ():
        write_json(asdict(source))
    if not as_json:
        write_table(("source", "passage"), [(f"{source.name}, {source.place}", source.text) for source in sources])


@knowledge.command("remove")
@click.argument("path", type=click.Path())
@yes_option
@json_option
def remove_source(path: str, yes: bool, as_json: bool) -> None:
    """Take it out of the index, and blank the saved replies that cite it. Your files stay."""
    from chatbot.knowledge import managing

    settings = load_settings()
    confirm(f"Remove {path}, and blank the saved replies that cite it?", yes)
    with Store(settings.database) as store, progress_bar() as report:
        root, blanked = managing.remove_source(settings, path, store, report)
    if as_json:
        write_json({"path": root, "blanked": blanked})
    else:
        write(f"Removed {root}" + f", and blanked {counted(blanked, 'message')}" * bool(blanked) + ".")


@click.group()
def memory() -> None:
    """Keep, list and remove what Grice is to remember in every chat."""


def _show_memories(memories: Sequence[Source], as_json: bool) -> None:
    for one in memories if as_json else ():
        write_json({"id": int(one.place), "text": one.text})
    if not as_json:
        write_table(("id", "text"), [(one.place, one.text) for one in memories])


@memory.command("add")
@click.argument("text", nargs=-1, required=True)
@json_option
def add_memory(text: tuple[str, ...], as_json: bool) -> None:
    """Keep TEXT, such as "I use metric"."""
    with Store(load_settings().database) as store:
        _show_memories([store.remember(" ".join(text))], as_json)


@memory.command("list")
@json_option
def list_memories(as_json: bool) -> None:
    """List the memories, the oldest first."""
    with Store(load_settings().database) as store:
        _show_memories(store.memories(), as_json)


@memory.command("remove")
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Remove every memory.")
@yes_option
@json_option
def remove_memories(ids: tuple[str, ...], everything: bool, yes: bool, as_json: bool) -> None:
    """Remove memories, and their words from the chats that cite them."""
    if bool(ids) == everything:
        raise click.UsageError("Give an ID from grice memory list, or --all.")
    with Store(load_settings().database) as store:
        confirm("Remove every memory?", yes or not everything)
        removed = store.forget(*(ids or [one.place for one in store.memories()]))
    for one in removed if as_json else ():
        write_json({"id": int(one.place)})
    if not as_json:
        notice("Removed 1 memory." if len(removed) == 1 else f"Removed {len(removed):,} memories.")
