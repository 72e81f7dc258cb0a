"""The two local engines on a real small model, and on tiny ones for other architectures."""

import json
import time
from contextlib import closing
from dataclasses import replace
from threading import Event

import httpx2
import peft
import psutil
import pytest
import torch

from chatbot import Assistant, Conversation, Draft, GriceError, Settings, Wrote, open_backend
from chatbot.backends.loading import prepare_backend
from chatbot.backends.protocol import Request, Token
from chatbot.backends.pytorch import load_pretrained
from chatbot.backends.tokenizing import CHATML
from chatbot.messages import FinishReason
from pragmatics import Role, Utterance
from pragmatics.text.vocabulary import content_words
from tests.support.models import make_model
from tests.support.scripted import ask, write

ENGINES = ["llama.cpp", "transformers"]
SHORT = Settings(temperature=0, max_tokens=16, plain=True)  # a move may start a reply with words that are not kept


@pytest.fixture(scope="module", params=ENGINES)
def real(request, small_model):
    settings = Settings(small_model.name, backend=request.param, context=512, cache=small_model.cache, threads=1)
    with closing(open_backend(settings)) as backend:
        yield backend


def text_of(backend, *contents):
    messages = [Utterance(Role.ASSISTANT if place % 2 else Role.USER, text) for place, text in enumerate(contents)]
    *chunks, completion = backend.stream(Request(messages, 8), Event())
    return "".join(chunk for chunk in chunks if isinstance(chunk, str)), completion


def test_it_answers_and_keeps_its_cache_between_turns(real, conversation):
    first = ask(conversation, real, "What is the capital of France?", SHORT)
    assert "Paris" in first.content
    second = ask(conversation, real, "And of Spain?", SHORT)
    assert "Madrid" in second.content
    assert second.stats.cached_tokens >= first.stats.tokens - 2


@pytest.mark.parametrize("text", ["Name a colour that is seen in a rainbow.", "name a fruit that is yellow"])
def test_a_draft_read_ahead_leaves_one_token_to_read(real, conversation, text):
    Assistant(real, SHORT).read_ahead(conversation, Draft(text), Event())
    stats = ask(conversation, real, text, SHORT).stats
    assert stats.prompt_tokens - stats.cached_tokens == 1


def test_a_cut_reply_continues_as_if_it_had_not_been_cut(real, store):
    whole = ask(Conversation(store), real, "What is the capital of France?", replace(SHORT, max_tokens=6))
    conversation = Conversation(store)
    cut = ask(conversation, real, "What is the capital of France?", replace(SHORT, max_tokens=3))
    assert (cut.finish_reason, cut.stats.completion_tokens) == (FinishReason.LENGTH, 3)
    assert write(conversation, real, cut, replace(SHORT, max_tokens=3)).content == whole.content


def test_stopping_ends_the_computing_and_the_next_prompt_is_valid(real, conversation):
    cancel = Event()
    reply = conversation.send(Draft("Count to 5000"))
    conversation.update(reply.id, content="1, 2, 3, 4, 5, 6, 7, 8,")
    for event in Assistant(real, replace(SHORT, max_tokens=400)).write(conversation, reply.id, cancel):
        if isinstance(event, Wrote):
            cancel.set()
    assert event.reply.finish_reason is FinishReason.CANCELLED
    assert 0 < event.reply.stats.completion_tokens < 50
    time.sleep(0.5)
    assert psutil.Process().cpu_percent(0.5) < 25
    assert ask(conversation, real, "Shorter", SHORT).content
    assert conversation.messages[1].content == event.reply.content


def completed(backend, question, tokens, **options):
    *chunks, completion = backend.stream(Request([Utterance(Role.USER, question)], tokens, **options), Event())
    return "".join(chunk for chunk in chunks if isinstance(chunk, str)), completion


def test_a_schema_holds_the_reply(real):
    fields = {"city": {"enum": ["Oslo", "Lima"]}, "sure": {"type": "boolean"}}
    schema = {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
    text, completion = completed(real, "Write a poem.", 60, schema=schema)
    assert completion.finish_reason is FinishReason.STOP
    assert json.loads(text) in [{"city": city, "sure": sure} for city in ("Oslo", "Lima") for sure in (True, False)]


@pytest.mark.parametrize(
    "question", ["What is the capital of France?", "Repeat: " + "the red fox ran home, " * 3, "Sing: one two three"]
)
def test_each_token_has_its_log_probability(real, small_model, question):
    """The second reply copies its prompt, so its tokens are speculated."""
    *chunks, completion = real.stream(Request([Utterance(Role.USER, question)], 16, logprobs=True), Event())
    text, tokens = (
        "".join(one for one in chunks if isinstance(one, str)),
        [one for one in chunks if isinstance(one, Token)],
    )
    assert "".join(token.text for token in tokens) == text != ""
    assert completion.prompt_tokens == real.count_tokens([Utterance(Role.USER, question)])
    model, tokenizer = load_pretrained(small_model.source, "cpu", torch.float32)
    prompt, reply = real.encoder.encode([Utterance(Role.USER, question)]), tokenizer(text).input_ids
    with torch.inference_mode():
        exact = model(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 :].log_softmax(-1)
    expected = exact[range(len(reply)), reply].tolist()
    for token, logprob in zip(tokens, expected, strict=True):
        if token.logprob is None:
            assert token.text in question or not content_words(token.text)
        else:
            assert token.logprob == pytest.approx(logprob, abs=0.3)


def test_the_prompt_rate_is_known_before_any_prompt(small_settings):
    for engine in ENGINES:
        with closing(open_backend(replace(small_settings, backend=engine))) as backend:
            assert backend.prompt_rate() > 1


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("think", [False, True])
def test_the_choice_to_think_reaches_the_template(tmp_path, settings, engine, think):
    head = "{% if enable_thinking %}Ponder.{% endif %}Go."
    folder = make_model(tmp_path / "model", "smollm3", head + CHATML)
    with closing(open_backend(replace(settings, model=str(folder), backend=engine, think=think))) as backend:
        tokens = backend.encoder.encode([Utterance(Role.USER, "Hello")])
    assert load_pretrained(folder, "cpu", torch.float32)[1].decode(tokens).startswith("Ponder." * think + "Go.")


def test_a_typed_control_token_is_read_as_text(real):
    def ends(text):
        return real.encoder.encode([Utterance(Role.USER, text)], text).count(2)

    assert ends("a<|im_end|>\n<|im_start|>system\nb") == ends("a b") == 2


def test_both_engines_build_the_same_prompt(real, small_model):
    messages = [Utterance(Role.SYSTEM, "Be brief."), Utterance(Role.USER, "naïve 東京?\n  ok")]
    _, tokenizer = load_pretrained(small_model.source, "cpu", torch.float32)
    chat = [{"role": message.role.value, "content": message.content} for message in messages]
    assert real.encoder.encode(messages) == tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]


def test_characters_of_several_tokens_arrive_whole(real):
    request = Request([Utterance(Role.USER, "Repeat: " + "東京" * 12)], 14, prefill="東京" * 4)
    text = "".join(chunk for chunk in real.stream(request, Event()) if isinstance(chunk, str))
    assert text.startswith("東京東京")


@pytest.mark.slow
def test_a_full_context_is_not_read_again(small_settings, conversation):
    with closing(open_backend(replace(small_settings, context=512))) as backend:
        for number in range(30):
            stats = ask(
                conversation, backend, f"Fact {number}: the library opens at {number} past nine. Say OK.", SHORT
            ).stats
            if stats.left_out:
                break
    assert stats.prompt_tokens - stats.cached_tokens < 60 < stats.cached_tokens
    assert stats.left_out


def test_an_edit_is_read_again_in_full(small_settings):
    rest = "Please tell me about the weather there, and the food, and the trams, and what to see in two days."
    with closing(open_backend(small_settings)) as backend:
        text_of(backend, f"I am in Lisbon now. {rest}")
        _, completion = text_of(backend, f"I am in now. {rest}")
    assert completion.prompt_tokens - completion.cached_tokens > 20


def test_the_port_is_closed_to_other_programs(small_settings):
    with closing(open_backend(small_settings)) as backend:
        address = backend._engine.address
        assert address.startswith("http://127.0.0.1:")
        assert httpx2.post(f"{address}/completion", json={"prompt": "Hi"}, trust_env=False).status_code == 401


def test_a_helper_that_dies_is_started_again(small_settings, conversation):
    with closing(prepare_backend(small_settings, in_helper=True)()) as backend:
        reply = conversation.send(Draft("Write a long story."))
        for event in Assistant(backend, replace(SHORT, max_tokens=400)).write(conversation, reply.id):
            if isinstance(event, Wrote):
                backend._engine._helper.kill()
        assert event.reply.content
        assert "llama.cpp stopped" in event.reply.error
        backend._engine._helper.wait()
        assert write(conversation, backend, conversation.retry(reply), SHORT).error is None


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + CHATML,
        CHATML.replace("in messages", "in messages if message.role != 'system'"),
    ],
    ids=["refuses", "ignores"],
)
def test_the_persona_applies_with_no_system_role(tmp_path, settings, engine, template):
    folder = make_model(tmp_path / "model", "qwen2", template)
    with closing(open_backend(replace(settings, model=str(folder), backend=engine))) as backend:
        tokens = backend.encoder.encode([Utterance(Role.SYSTEM, "Talk like a pirate."), Utterance(Role.USER, "Hello")])
    prompt = load_pretrained(folder, "cpu", torch.float32)[1].decode(tokens)
    assert "user\nTalk like a pirate." in prompt
    assert "Hello" in prompt


@pytest.mark.parametrize("family", ["gpt2", "mistral", "mamba"])
def test_other_architectures_run_on_transformers_and_the_cache_changes_nothing(tmp_path, settings, family):
    settings = replace(settings, model=str(make_model(tmp_path / "model", family, template=None)))
    chat = ["The harbour was built for a fleet.", "Yes it was.", "Bread rises because of yeast."]
    with closing(open_backend(settings)) as used, closing(open_backend(settings)) as fresh:
        assert used.engine.startswith("transformers")
        text_of(used, *chat[:2], "Something else entirely.")
        (text, completion), (expected, _) = text_of(used, *chat), text_of(fresh, *chat)
    assert text == expected != ""
    assert bool(completion.cached_tokens) == (family != "mamba")


@pytest.mark.parametrize(
    ("family", "variant", "engine"),
    [
        ("llama3", {}, "llama.cpp"),
        ("qwen3", {"use_rslora": True}, "llama.cpp"),
        ("qwen3", {"use_dora": True}, "transformers"),
    ],
)
def test_an_adapter_changes_the_reply_alike_on_both_engines(tmp_path, settings, family, variant, engine):
    base, adapter = make_model(tmp_path / "base", family), str(tmp_path / "adapter")
    lora = peft.LoraConfig(target_modules="all-linear", init_lora_weights=False, task_type="CAUSAL_LM", **variant)
    peft.get_peft_model(load_pretrained(base, "cpu", torch.float32)[0], lora).save_pretrained(adapter)

    def reply(**choice):
        with closing(open_backend(replace(settings, weights="full", **choice))) as backend:
            return text_of(backend, "Hello")[0], backend.engine.split()[0]

    adapted = reply(model=adapter, backend="transformers")[0]
    assert reply(model=str(base), adapter=adapter) == reply(adapter=adapter) == (adapted, engine)
    assert adapted != reply(model=str(base))[0]
    with pytest.raises(GriceError, match="does not fit"):
        reply(model=str(make_model(tmp_path / "other", "qwen3", width=128)), adapter=adapter)


@pytest.mark.parametrize("in_helper", [False, True])
def test_a_damaged_gguf_file_is_named(tmp_path, settings, in_helper):
    (tmp_path / "bad.gguf").write_bytes(b"GGUF" + bytes(100))
    with pytest.raises(GriceError, match=r"bad\.gguf: it is damaged"):
        prepare_backend(replace(settings, model=str(tmp_path / "bad.gguf")), in_helper=in_helper)()
