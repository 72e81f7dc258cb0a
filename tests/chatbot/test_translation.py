from types import SimpleNamespace

import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st

from chatbot import GriceError, Settings
from chatbot.backends.engines import Engines
from chatbot.backends.seq2seq import Search
from chatbot.progress import unreported
from chatbot.translation.markup import marked_up, runs_of
from chatbot.translation.masks import mask
from chatbot.translation.quality import estimate
from chatbot.translation.routes import Router
from chatbot.translation.translator import detect, translate
from tests.support.command import failure, records
from tests.support.models import make_seq2seq

T5 = "google-t5/t5-small"


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    engines = Engines(Settings(threads=1, cache=tmp_path_factory.mktemp("cache")))
    return lambda text, target="de": translate(engines, text, target, "en", T5)


@pytest.fixture
def only(monkeypatch):
    """The Hub has just the models that are added to this list."""

    def fetch(model, report):
        asked.append(model.name)
        model.folder.mkdir(parents=True, exist_ok=True)
        if model.name not in offered:
            raise GriceError("Unknown model")
        return model.folder

    offered, asked = [], []
    monkeypatch.setattr("chatbot.translation.routes.fetch_source", fetch)
    return SimpleNamespace(offered=offered, asked=asked)


def route(source, target):
    return [leg.model for leg in Router(Engines(Settings())).route(source, target)]


def test_every_sentence_is_translated():
    (record,) = records("translate", "--to", "German", "-m", T5, stdin="The shop is shut. Come Monday. Bring cash.")
    assert (record["source_language"], record["model"], len(record["sentences"])) == ("en", T5, 3)
    assert all(word in record["translation"] for word in ("geschlossen", "Montag", "Bringen"))


def test_what_the_model_cannot_spell_survives(t5):
    text = t5("Keep x < 3 in Tromsø").text
    assert "x < 3" in text
    assert "Tromsø" in text
    assert "Keep" not in text


def test_markdown_code_addresses_and_numbers_survive(t5):
    code = '```python\nprint("Good morning. How are you?")\n```'
    text = t5(
        "# The house\n\n- Read [the manual](https://example.org/a_b?x=1) and run `make all`.\n- It is **red**."
        f"\n\n{code}\n\n| Colour | Price |\n|---|---|\n| green | 3.50 |\n\nWe sold 1,250 books at 5 pm.\n"
    ).text
    kept = [
        "# Das Haus\n\n- ",
        "Handbuch](https://example.org/a_b?x=1)",
        "`make all`",
        "**rot**",
        code,
        "|\n|---|---|\n|",
    ]
    assert [part for part in [*kept, "|---|---|\n", "| 3.50 |\n\n", "250", " 5 "] if part not in text] == []


@given(st.text("ab X1ø<`*_/.@:%${}😀", max_size=60))
def test_masking_loses_nothing(text):
    masked = mask(text, str.isascii)
    assert masked.text.isascii()
    assert masked.restore(masked.text) == text


@given(st.text("ab []()*_~`!", max_size=40))
def test_runs_make_up_the_sentence(text):
    assert "".join(run.before + run.text + run.after for run in runs_of(text)) == text


def test_emphasis_follows_its_words():
    assert marked_up("la voiture rouge", runs_of("the **red** car"), {"red": "Rouge"}) == ("la voiture **rouge**", True)


@pytest.mark.parametrize(
    ("text", "code"),
    [("Good night", "en"), ("Guten Morgen", "de"), ("Merci beaucoup", "fr"), ("आज बारिश है", "hi"), ("Привет", "ru")],
)
def test_the_language_is_detected(text, code):
    assert detect(text) == code


def test_a_doubtful_sentence_is_marked_with_its_reason():
    source = "The doctor Okonkwo saw 12 patients on that day."
    good, *bad = estimate(
        [
            (source, translation)
            for translation in (
                "Der Arzt Okonkwo sah an diesem Tag 12 Patienten.",
                "Der Arzt sah an diesem Tag 12 Patienten.",
                "Okonkwo kaufte 12 Bananen und ein rotes Fahrrad.",
                source,
            )
        ],
        "en",
    )
    assert good.doubts == ()
    for one, reason in zip(bad, ("name", "meaning", "untranslated"), strict=True):
        assert reason in " ".join(one.doubts)


def test_post_editing_picks_the_better_hypothesis(monkeypatch):
    right, wrong = "Der Hund schläft im Garten.", "Die Preise steigen im Winter."
    model = SimpleNamespace(
        knows=lambda text: True,
        tokens=str.split,
        task=lambda name: {},
        generate=lambda texts, search, *rest: [[wrong, right][: search.best] for _ in texts],
    )
    monkeypatch.setattr(Engines, "seq2seq", lambda self, name: model)
    (line,) = translate(Engines(Settings(threads=1)), "The dog sleeps in the garden.", "de", "en", T5).lines
    assert (line.first, line.translation, line.doubts) == (wrong, right, ())


def test_routes_go_from_the_best_model_down_and_through_english(only):
    only.offered += [T5, "Helsinki-NLP/opus-mt-en-hi", "Helsinki-NLP/opus-mt-hi-en"]
    assert route("en", "hi") == ["Helsinki-NLP/opus-mt-en-hi"]
    assert route("en", "de") == route("en", "de") == [T5]
    assert only.asked.count("Helsinki-NLP/opus-mt-en-de") == 1
    assert route("de", "en") == [Settings().model]
    assert route("hi", "ro") == ["Helsinki-NLP/opus-mt-hi-en", T5]
    with pytest.raises(GriceError, match="grice models fetch Helsinki-NLP/opus-mt-en-fi"):
        route("en", "fi")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--to", "bn", "--model", T5], "t5-small does not translate English into Bengali"),
        (["--to", "Bengali"], "no model"),
        (["--to", "hi", "--model", Settings().model], "does not translate"),
        (["--to", "Klingon"], "no language called Klingon"),
    ],
)
def test_with_no_capable_model_it_refuses(arguments, complaint):
    assert complaint in failure("translate", *arguments, stdin="Good night")


def test_the_wrong_language_from_an_unknown_model_is_refused(backend):
    engines = Engines(Settings(model="someone/model"), backend=backend)
    engines.is_seq2seq = lambda name: False
    backend.replies = ["Gute Nacht", "Gute Nacht"]
    assert translate(engines, "Good night", "de", model="someone/model").text == "Gute Nacht"
    with pytest.raises(GriceError, match="no translation into Bengali"):
        translate(engines, "Good night", "bn", model="someone/model")


@pytest.mark.parametrize("kind", ["Marian", "Bart"])
def test_a_tiny_random_model_writes_what_transformers_does(tmp_path, kind):
    folder = make_seq2seq(tmp_path / "model", kind)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ((ours,),) = (
        Engines(Settings()).seq2seq(str(tmp_path / "model")).generate(["the cat"], Search(1, 4, 4), "", unreported)
    )
    theirs = model.generate(**tokenizer(["the cat"], return_tensors="pt"), min_length=4, max_length=4, num_beams=1)
    assert ours == tokenizer.decode(theirs[0], skip_special_tokens=True) != ""
