import json

import pytest

from chatbot import Conversation, Draft, Store
from chatbot.messages import FinishReason, Grounds, Move, MoveName, ReplyNotes, Source
from pragmatics import DialogueAct, Intent
from tests.support.command import failure, records, run
from tests.support.scripted import files_holding


def answer(conversation, reply, text, **changes):
    return conversation.update(reply.id, **{"content": text, "finish_reason": FinishReason.STOP} | changes)


def turn(conversation, question, text, **changes):
    return answer(conversation, conversation.send(Draft(question)), text, **changes)


@pytest.fixture
def given(store):
    rated = Conversation(store)
    answer(rated, rated.retry(turn(rated, "Name a fruit", "Leek", rating=-1)), "Pear", rating=1)
    turn(rated, "Count to ten", "One, two", rating=1, finish_reason=FinishReason.LENGTH)
    edited = Conversation(store)
    turn(edited, "Hello", "Hi")
    reply = turn(edited, "Capital of Peru?", "Quito")
    edited.send(Draft("Lima", edit_of=reply.id))
    edited.update(reply.parent_id, act=DialogueAct.QUESTION, intent=Intent.FACT)
    picked = Conversation(store)
    repair = answer(picked, picked.repair(turn(picked, "Is it?", "Yes")), "Well, perhaps")
    picked.prefer(repair.id, False)
    deleted = Conversation(store)
    turn(deleted, "locker code 4417", "Noted", rating=1)
    store.delete(deleted.chat.id)
    with Store() as private:
        turn(Conversation(private), "locker code 4417", "Noted", rating=1)


def test_every_kind_is_listed_and_exported(given):
    kinds = [one["kind"] for one in records("feedback")]
    assert sorted(kinds) == ["act", "edit", "intent", "pick", "rating", "rating", "rating"]
    assert "disliked\tName a fruit\tLeek" in run("feedback", "list").stdout
    assert [one["completion"][0]["content"] for one in records("feedback", "export", "sft")] == ["Pear", "Lima", "Yes"]
    pairs = [(one["chosen"], one["rejected"]) for one in records("feedback", "export", "preferences")]
    assert pairs == [("Pear", "Leek"), ("Lima", "Quito"), ("Yes", "Well, perhaps")]
    assert records("feedback", "export", "acts") == [{"text": "Capital of Peru?", "act": "question"}]
    assert records("feedback", "export", "intents") == [{"text": "Capital of Peru?", "intent": "fact"}]


def test_a_reply_from_sources_is_not_learnt_without_them(store):
    quoted = ReplyNotes(grounds=Grounds(sources=(Source("lease.md", "line 5", "The landlord does.", "/lease.md"),)))
    chat = Conversation(store)
    liked = turn(chat, "Who repairs it?", "The landlord does.", rating=1, notes=quoted)
    disliked = answer(chat, chat.retry(liked), "The tenant does.", rating=-1, notes=quoted)
    chat.send(Draft("The landlord.", edit_of=disliked.id))
    assert len(records("feedback")) == 3
    assert [records("feedback", "export", kind) for kind in ("sft", "preferences", "ratings")] == [[], [], []]


def test_an_export_trains_on_the_approved_reply_alone(given, smoke, rows, tmp_path):
    data = rows(records("feedback", "export", "sft")[1])
    (shown,) = records("train", "sft", "--data", data, "--out", tmp_path / "run", "--model", smoke, "--dry-run")
    assert "Hi" in shown["example"][0]["text"]
    assert [run["text"] for run in shown["example"] if run["loss"]] == ["Lima<|endoftext|>"]


def test_one_command_makes_an_adapter_and_keeps_no_text_of_any_chat(given, smoke, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    out = tmp_path / "mine"
    sft, dpo = records("feedback", "train", "--out", out, "--model", smoke / "sft", "--learning-rate", 3e-3)
    assert (sft["n_train"], dpo["n_train"]) == (3, 3)
    assert sft["held_out"]["loss"]["after"] < sft["held_out"]["loss"]["before"]
    assert json.loads((out / "metrics.json").read_text())["final"] == "dpo"
    assert sft["samples"] == dpo["samples"] == []  # the trained model's replies may repeat a chat
    assert "Samples" not in (out / "sft/README.md").read_text()
    assert files_holding(tmp_path, "Name a fruit", "Capital of Peru", "Is it?", "Well, perhaps")
    assert all(name.startswith("chats.db") for name in files_holding(tmp_path, "Name a fruit", "of Peru", "Is it?"))
    assert not files_holding(tmp_path, "locker code")


def test_a_damaged_chat_is_left_out(given, store):
    store._run("UPDATE messages SET parent_id = 'gone' WHERE content = 'Pear'")
    assert [one["completion"][0]["content"] for one in records("feedback", "export", "sft")] == ["Lima", "Yes"]


def test_with_none_it_says_how_to_give_some(tmp_path):
    assert "Rate or edit" in run("feedback").stderr
    assert "Rate or edit" in failure("feedback", "train", "--out", tmp_path / "mine")


def test_an_example_is_what_the_model_saw_and_could_have_written(store):
    chat = Conversation(store)
    turn(chat, "An old question", "word " * 500)
    turn(chat, "Far too long", "", finish_reason=FinishReason.TOO_LONG)
    turn(chat, "Hello", "Hi")
    turn(chat, "Name a fruit", "Pear", rating=1)
    turn(
        chat, "What day is it?", "It is Monday.", rating=1, notes=ReplyNotes((Move(MoveName.DATE, ""),), by_model=False)
    )
    (row,) = records("feedback", "export", "sft")
    assert [one["content"] for one in row["prompt"] if one["role"] != "system"] == ["Hello", "Hi", "Name a fruit"]


def test_a_lone_thumb_down_is_learnt_from(store, smoke, tmp_path):
    turn(Conversation(store), "Where does the otter live?", "That is a good question.", rating=-1)
    (row,) = records("feedback", "export", "ratings")
    assert (row["completion"], row["label"]) == ("That is a good question.", False)
    options = ("feedback", "train", "--model", smoke / "sft", "--learning-rate", 1e-3)
    (kto,) = records(*options, "--out", tmp_path / "down")
    assert (kto["stage"], kto["held_out"]["accuracy"]["after"]) == ("kto", 1)
    turn(Conversation(store), "Name a fruit", "Pear", rating=1)
    shown = records(*options, "--out", tmp_path / "both", "--dry-run")
    assert [(one["stage"], one["n_train"]) for one in shown] == [("sft", 1), ("kto", 2)]
