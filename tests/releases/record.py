"""Record what this version stores and promises: python -m tests.releases.record

Run it once for a release, and commit the new folder. A recorded folder never changes.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from chatbot import Attachment, Conversation, Draft, FinishReason, Store, load_settings
from chatbot.knowledge.index import Index
from chatbot.messages import Basis, Grounds, Move, Persona, ReplyNotes, ReplyStats, Source, ToolCall, Translated
from pragmatics import DialogueAct, Intent
from tests.releases.surface import surface
from tests.support.command import records
from tests.support.manual_files import lines_of, write_files
from training.recipe import RECIPES

SETTINGS = """# Written by hand.
theme = "grice-light"
temperature = 0.7
persona = "chef"

[personas]
chef = "You are a chef."

[endpoints.office]
url = "https://llm.example.com/v1"
api_key_env = "OFFICE_KEY"
"""
RECIPE = """[pretrain]
data = "almanac.txt"
layers = 1
width = 32
vocabulary = 300
max_length = 128
max_steps = 20

[sft]
data = "dialogues.jsonl"
max_steps = 4
max_tokens = 4
rank = 2
"""
DATA = ("almanac.txt", "dialogues.jsonl", "recipe.toml", "tickets.csv", "translations.jsonl", "notes")
TREE = {"tokens": ["the", "owl", "saw", "us"], "heads": [2, 3, 0, 3], "deprels": ["det", "nsubj", "root", "obj"]}
TRAININGS = {
    "chat": "all --recipe recipe.toml",
    "softmax": "classifier --data tickets.csv --arch softmax",
    "transformer": "classifier --data tickets.csv --max-steps 2",
    "attention": "sft --data translations.jsonl --to de --arch attention --width 32 --max-steps 60",
    "vectors": "vectors --data notes --method svd --dimensions 4",
    "parser": "parser --data trees.jsonl --epochs 20",
}


def uses(runs):
    """What each run answers. Scores are rounded, since their last digits differ between machines."""
    tickets = ("--data", runs.parent / "tickets.csv")
    chat = ("ask", "Where does the otter live?", "--private", "--plain", "--temperature", 0, "--max-tokens", 4)
    translate = ("translate", "--from", "en", "--to", "de", "--model", runs / "attention")
    return {
        "chat": records(*chat, "--model", runs / "chat", "--backend", "transformers")[0]["reply"],
        "attention": records(*translate, stdin="A dog runs.")[0]["translation"],
        "vectors": round(
            records("words", "similarity", "cat", "king", "--model", runs / "vectors")[0]["similarity"], 2
        ),
    } | {
        name: records("eval", "classifier", "--model", runs / name, *tickets)[0]["metrics"]["accuracy"]
        for name in ("softmax", "transformer")
    }


def since_0_2(runs):
    """Of what 0.1.0 did not store."""
    with Index(load_settings().index) as index:
        passages = [one.text for one in index.matching(["hors"], 1)]
    return {
        "passages": passages,
        "memories": records("memory", "list"),
        "parse": records("words", "parse", "the owl saw us", "--model", runs / "parser"),
    }


def _save_chats(store):
    done = {"finish_reason": FinishReason.STOP, "model": "a model"}
    chat = Conversation.begin(store, Persona("chef", "You are a chef."))
    reply = chat.send(Draft("How much flour? naïve 東京", (Attachment("bread.txt", "Use 500 g of flour."),)))
    notes = ReplyNotes(moves=(Move("files", "A question about bread.txt."),))
    reply = chat.update(reply.id, content="500 g.", rating=1, notes=notes, stats=ReplyStats(9, 3), **done)
    chat.update(reply.parent_id, act=DialogueAct.QUESTION, intent=Intent.FACT)
    repair = chat.update(chat.repair(reply).id, content="Use 500 g of flour.", **done)
    chat.prefer(repair.id, True)
    chat.update(chat.send(Draft("And salt?")).id, content="About ten")  # as a kill leaves it
    chat.rename("Bread")
    chat.save_draft(Draft("And yeast"))
    chat = Conversation(store)
    reply = chat.send(Draft("Guten Tag"))
    chat.set_language("de")
    chat.update(reply.id, content="Hello.", translation=Translated("de", "Hallo."), **done)
    chat = Conversation(store)
    reply = chat.send(Draft("When?", (Attachment("talk.mp3", "On Friday.", (0,), (70,)),)))
    grounds = Grounds(Basis.SOURCE, 0.9, True, (Source("talk.mp3", "at 1:10", "On Friday."),))
    notes = ReplyNotes(grounds=grounds, tool_calls=(ToolCall("calendar", {"day": "Friday"}, "Free."),))
    chat.update(reply.id, content="On Friday.", reasoning="It says so.", notes=notes, **done)
    store.remember("I use metric")


def _add_sources():
    records("knowledge", "add", "notes")
    with closing(sqlite3.connect(load_settings().index, isolation_level=None)) as index:
        for table in ("roots", "files"):
            index.execute(f"UPDATE {table} SET path = replace(path, ?, '/elsewhere')", [os.getcwd()])
        index.execute("VACUUM")


def record(work, release):
    os.chdir(work)
    os.environ.update(GRICE_HOME=str(work / "home"), GRICE_CACHE=str(work / "cache"), GRICE_PLAIN="1")
    write_files(work)
    shutil.copy(RECIPES / "smoke" / "almanac.txt", work)
    (work / "recipe.toml").write_text(RECIPE)
    (work / "trees.jsonl").write_text(lines_of([TREE] * 4))
    _add_sources()
    with Store(load_settings().database) as store:
        _save_chats(store)
    load_settings().file.write_text(SETTINGS)
    for name, command in TRAININGS.items():
        records("train", *command.split(), "--out", f"runs/{name}")
    expected = {"chats": records("chats", "export", "--all"), "uses": uses(work / "runs")}
    expected["since_0_2"] = since_0_2(work / "runs")
    promised = sorted(surface(work / "runs"))
    release.mkdir()
    unneeded = shutil.ignore_patterns("tensorboard", "*.png", "*.lock")
    for name in ("home", "runs", *DATA):
        if (work / name).is_dir():
            shutil.copytree(work / name, release / name, ignore=unneeded)
        else:
            shutil.copy(work / name, release)
    for file in [*release.rglob("*.json"), *release.rglob("*.md")]:
        file.write_text(file.read_text("utf-8").replace(str(work), "/elsewhere"), "utf-8")
    (release / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    (release / "surface.txt").write_text("\n".join(promised) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch).resolve(), Path(__file__).resolve().with_name(version("grice")))
