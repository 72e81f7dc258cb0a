"""What a row says of how it is to be learnt, and the files that training shares with analysis."""

import json

import pytest
import transformers

from chatbot import GriceError
from pragmatics import Role, Utterance
from tests.support.documents import xlsx
from tests.support.transcripts import as_bytes, contents, lines, table, zipped
from training.data.corpus import read_corpus
from training.data.examples import Dialogue
from training.data.rows import read_split
from training.data.tokens import IGNORED, DialogueEncoder
from training.stages.options import make_plan

CALL = [{"type": "function", "function": {"name": "look", "arguments": "{}"}}]
CODE = "    return x\n"


def user(text):
    return {"role": "user", "content": text}


def reply(text, **more):
    return {"role": "assistant", "content": text} | more


@pytest.fixture
def read(tmp_path):
    def corpus(data, stage="sft"):
        (tmp_path / "data").write_bytes(as_bytes(data))
        return read_corpus(make_plan(stage, {"data": str(tmp_path / "data"), "maxim_weight": 1}))

    return corpus


def texts(examples):
    return [[one.content for one in example.messages] for example in examples]


@pytest.mark.parametrize(
    ("data", "learnt"),
    [
        (lines({"messages": [user("q"), reply("a", weight=0), user("r"), reply("b", weight=1)]}), "b"),
        (lines({"messages": [user("q"), reply("a"), user("r"), reply("b", weight=0.0)]}), "a"),
        ("role,content,weight\nuser,q,\nassistant,a,0\nuser,r,\nassistant,b,\n", "b"),
        ("chat_id,prompt,response,weight\n1,q,a,0\n1,r,b,1\n", "b"),
        (
            lines({"prompt": [user("q"), reply("a"), user("r")], "completion": [reply("b"), user("s"), reply("c")]}),
            "bc",
        ),
        (lines({"instruction": "r", "output": "b", "history": [["q", "a"]]}), "ab"),
        (lines({"prompt": "q", "completion": CODE}), [CODE]),
        (table(["prompt", "completion"], ["q", "    return x"]), ["    return x"]),
        ("prompt,completion\nq, a \n", "a"),
        ("prompt,    completion\nq,         a\n", "a"),
    ],
)
def test_which_words_carry_loss(read, small_model, data, learnt):
    encoder = DialogueEncoder("small", transformers.AutoTokenizer.from_pretrained(small_model.source))
    (example,) = read(data).training
    labels = [label for label in encoder.dialogue(example.messages, example.learnt)[1] if label != IGNORED]
    assert encoder.tokenizer.decode(labels) == "".join(f"{text}<|im_end|>" for text in learnt)


def test_pairs_and_prompts_keep_their_history_and_indents(read):
    row = {"prompt": "  r", "history": [["q", "a"]], "chosen": CODE, "rejected": CODE.lstrip()}
    (pair,) = read([row], "dpo").training
    assert ([one.content for one in pair.prompt], pair.chosen, pair.rejected) == (["q", "a", "  r"], CODE, "return x")
    assert texts(read([row], "rlhf").training) == [["q", "a", "  r", CODE]]
    assert texts(read([{"messages": [user("q"), reply("a", weight=0)]}], "rlhf").training) == [["q"]]


@pytest.mark.parametrize(
    ("stage", "row", "name"),
    [
        ("sft", {"messages": [user("q"), reply("Let me see.", tool_calls=CALL)]}, "tool_calls"),
        ("sft", {"messages": [user("q"), reply(None, function_call=CALL[0]), reply("a")]}, "function_call"),
        ("sft", {"messages": [user("q"), reply([{"type": "tool_use", "name": "look"}]), reply("a")]}, "tool_use"),
        ("sft", {"conversations": [{"from": "observation", "value": "x"}]}, "observation"),
        ("sft", {"prompt": "q", "response": "a", "tools": json.dumps(CALL)}, "tools"),
        ("sft", {"messages": [user("q")], "choices": [{"message": reply(None, tool_calls=CALL)}]}, "tool_calls"),
        ("rlhf", {"prompt": [user("q"), {"role": "tool", "content": "x"}]}, '"tool"'),
        ("dpo", {"prompt": "q", "chosen": [reply("a", tool_calls=CALL)], "rejected": "b"}, "tool_calls"),
        ("dpo", {"prompt": "q", "chosen": [reply("a", weight=0)], "rejected": "b"}, "weight of 0"),
        ("sft", {"messages": [user("q"), reply("a", weight=0)]}, "weight 0"),
        ("sft", {"messages": [user("q"), reply("a", weight=0.5)]}, "weight of 0.5"),
        ("sft", {"instruction": "q", "output": "a", "history": ["x"]}, "history"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(read, stage, row, name):
    with pytest.raises(GriceError, match=f"line 1: .*{name}"):
        read(lines(row), stage)


@pytest.mark.parametrize(
    "data",
    [
        "user,text,response\nu_1,Ripe?,No.\n",
        "ticket_id,time,from,body\n1,10:01,Agent,No.\n1,10:00,Customer,Ripe?\n",
        "User: Ripe?\nAssistant: No.",
        "1\n00:00:01,000 --> 00:00:02,000\nAda: Ripe?\nBo: No.\n",
        zipped({"WhatsApp Chat.txt": "1/2/24, 10:00 - Ada: Ripe?\n1/2/24, 10:01 - Bo: No."}),
        lines({"request": {"messages": [user("Ripe?")]}, "response": {"choices": [{"message": reply("No.")}]}}),
        xlsx(Sheet=[("Our questions",), ("Question", "Answer"), ("Ripe?", "No.")]),
    ],
    ids=range(7),
)
def test_training_reads_what_analysis_reads(read, data):
    assert texts(read(data).training) == contents(data) == [["Ripe?", "No."]]


def test_a_post_with_its_author_and_summary_is_no_conversation(read):
    (example,) = read([{"author": "ada", "text": "A long post.", "summary": "Short."}]).training
    assert (example.source, example.target) == ("A long post.", "Short.")


def test_sheets_and_workbooks_that_are_named_for_splits_are_splits(read, tmp_path):
    train, held = ([("prompt", "response"), (name, "Yes.")] for name in ("Ripe?", "Sweet?"))
    corpus = read(xlsx(Train=train, Validation=held, Test=held))
    assert (texts(corpus.training), texts(corpus.held_out)) == ([["Ripe?", "Yes."]], [["Sweet?", "Yes."]])
    (tmp_path / "test.xlsx").write_bytes(xlsx(Sheet=held))
    assert [row.text("prompt") for row in read_split(str(tmp_path), "test", ["prompt"])] == ["Sweet?"]


def test_an_example_is_spelt_as_the_digests_of_saved_runs_have_it():
    assert ascii(Dialogue((Utterance(Role.USER, "q"),))) == (
        "Dialogue(messages=(Utterance(role=<Role.USER: 'user'>, content='q', evidence='', time=None),), learnt=None)"
    )
