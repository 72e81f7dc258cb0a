import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Settings
from chatbot.backends.annotator import Annotator
from chatbot.backends.engines import Engines
from chatbot.errors import CancelledError
from chatbot.messages import Attachment
from chatbot.summarization.account import account
from chatbot.summarization.checking import Checker
from chatbot.summarization.methods import Method
from chatbot.summarization.selection import Candidate, Objective, choose
from chatbot.summarization.source import Sentence, Source
from chatbot.summarization.summarizer import NoRoomError, Wanted, summarize
from pragmatics.text.sentences import count_words
from tests.support.command import failure, records, run
from tests.support.documents import ARTICLE

LINES = ARTICLE.splitlines()
NEWS = (
    "The mayor resigned on Thursday after auditors found that four million dollars was missing from the pension fund."
)
MINUTES = "\n\n".join(
    f"The {body} committee met on {day} and talked about {matter}. Members agreed to return to it next month."
    for body in ("library", "garden", "museum", "market", "school", "choir", "harbour")
    for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
    for matter in ("parking", "the budget", "opening hours", "new signs", "volunteers")
)
REVIEWS = [
    "The battery is good.",
    "The battery is absolutely wonderful.",
    "The screen is beautiful and bright.",
    "The screen is nice.",
    "The keyboard is really great.",
    "The keyboard is fine and good.",
    "The fan is bad.",
    "The fan is terrible and horribly noisy.",
]

AMOUNT = st.floats(0, 10)
CANDIDATES = st.lists(
    st.builds(
        Candidate,
        st.builds(Sentence, st.text("abc ", min_size=1, max_size=30)),
        AMOUNT,
        st.dictionaries(st.integers(0, 4), AMOUNT),
        st.integers(0, 1),
    ),
    min_size=1,
    max_size=8,
)
OBJECTIVES = st.builds(Objective, st.fixed_dictionaries(dict.fromkeys(range(5), AMOUNT)), AMOUNT)


@pytest.fixture(scope="session")
def reader():
    return Annotator()


@pytest.fixture
def summary_of(backend, reader):
    def summary_of(*texts, report=lambda progress: None, **wanted):
        documents = [Attachment(f"{number}.txt", text) for number, text in enumerate(texts)]
        return summarize(Engines(Settings(), report, reader, backend), documents, Wanted(**wanted))

    return summary_of


@given(OBJECTIVES, CANDIDATES, st.integers(0, 8))
def test_the_objective_is_monotone_with_diminishing_returns(objective, candidates, cut):
    extra, *larger = candidates
    early, late = (
        objective.gain(extra, {key: max((one.strengths.get(key, 0) for one in chosen), default=0) for key in range(5)})
        for chosen in (larger[:cut], larger)
    )
    assert early + 1e-6 >= late >= -1e-6


@given(OBJECTIVES, CANDIDATES, st.integers(0, 30))
def test_the_choice_keeps_to_its_budget(objective, candidates, budget):
    assert sum(one.words for one in choose(candidates, objective, budget)) <= budget


@pytest.mark.parametrize("method", ["extractive", "lead"])
@pytest.mark.parametrize("words", [20, 1000])
def test_whole_sentences_within_the_budget_and_half_the_source(method, words):
    (record,) = records("summarize", "--method", method, "--words", words, stdin=ARTICLE)
    assert 0 < record["words"] == count_words(record["summary"]) <= words
    assert 0 < record["compression_ratio"] <= 0.5
    assert [LINES[one["sources"][0]["line"] - 1] for one in record["sentences"]] == record["summary"].splitlines()


def test_the_summary_alone_goes_to_standard_output():
    result = run("summarize", stdin=ARTICLE)
    assert set(result.stdout.splitlines()) < set(LINES)
    assert "%" in result.stderr


def test_no_room_is_explained():
    assert "at least 9" in failure("summarize", "--words", 3, stdin=ARTICLE)
    assert "too short" in failure("summarize", stdin="It rained all day.")


def test_news_in_the_last_paragraph_of_a_long_text_is_quoted(summary_of):
    assert NEWS in summary_of(f"{MINUTES}\n\n{textwrap.fill(NEWS)}\n\nJo Park", method=Method.EXTRACTIVE).text


def test_a_model_reads_all_of_a_text_beyond_its_window(summary_of, backend):
    backend.context_size, backend.replies = 1024, ["The committees met and talked about parking."] * 9
    summary = summary_of(f"{MINUTES}\n\n{NEWS}", model=Settings().model)
    read = " ".join(request.messages[-1].content for request in backend.requests)
    assert read.count("committee met") == MINUTES.count("committee met")
    assert NEWS in read
    assert NEWS in summary.text
    assert f"in {len(backend.requests)} parts" in summary.notes[0]


def test_t5_summarizes_as_a_model_of_the_users_own():
    (record,) = records("summarize", "--model", "google-t5/t5-small", stdin=ARTICLE)
    assert (record["method"], record["model"]) == ("abstractive", "google-t5/t5-small")
    assert "bridge" in record["summary"]


def test_an_unsupported_sentence_is_replaced_or_left_out(summary_of, backend):
    backend.replies = ["The harbour bridge will close for two years. The repairs cost 95 million pounds. Otters sing."]
    summary = summary_of(ARTICLE, model=Settings().model, words=40)
    assert [point.status for point in summary.points] == ["supported", "replaced"]
    assert summary.points[1].text == LINES[3]
    assert "Sentences that the text did not support were left out: 1." in account(summary)
    assert "Otters" not in f"{summary.text} {list(account(summary))}"


def test_a_summary_with_no_sound_sentence_gives_way_to_quotations(summary_of, backend):
    backend.replies = ["Otters sing. Owls swim."]
    summary = summary_of(ARTICLE, model=Settings().model)
    assert set(summary.text.splitlines()) < set(LINES)


@pytest.mark.parametrize("wrong", ["Al will bring the tent.", "Bo will cook.", "Bo asks who has a tent."])
def test_one_speakers_words_are_not_given_to_another(summary_of, backend, wrong):
    backend.replies = [f"The trip is on Friday. {wrong}"]
    talk = "Al: Who has a tent for the trip on Friday?\nBo: I do. I will bring the tent.\nAl: Great, then I can cook."
    assert wrong not in summary_of(talk + "\nBo: The lake should be warm enough by then.").text


def test_a_dialogue_goes_to_the_chat_model(summary_of, backend):
    backend.replies = ["Bo will bring the tent."]
    talk = "Al: Who has a tent for the trip on Friday?\nBo: I do. I will bring the tent.\nAl: Great, then I can cook."
    assert summary_of(talk).text == "Bo will bring the tent."


def test_several_documents_are_not_repeated(summary_of):
    lines = summary_of(ARTICLE, ARTICLE.replace("on Tuesday", "this week"), words=90).text.splitlines()
    assert len(set(lines)) == len(lines) > 3
    assert sum("voted" in line for line in lines) == 1


def test_a_query_narrows_the_summary(summary_of):
    assert summary_of(ARTICLE, query="How much will it cost?", words=10).text == LINES[3]
    assert summary_of(ARTICLE, query="penguin recipes").notes == ["Nothing in the text is about that."]


def test_since_gives_only_what_is_new_or_changed(summary_of):
    old = [Attachment("old", ARTICLE)]
    new = ARTICLE.replace("40 million", "55 million").replace(" last spring", "") + NEWS
    assert summary_of(new, since=old).text.splitlines() == [LINES[3].replace("40", "55"), NEWS]
    assert summary_of(ARTICLE, since=old).notes == ["Nothing is new."]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The tenant may pay in cash.", "The tenant must pay in cash."),
        ("The fee for a key is $20.", "The fee for a key is €20."),
        ("The landlord pays the tenant.", "The tenant pays the landlord."),
        ("| Parking | 10 |", "| Parking | 25 |"),
    ],
)
def test_a_small_change_is_news(summary_of, old, new):
    assert summary_of(f"{ARTICLE}\n{new}", since=[Attachment("old", f"{ARTICLE}\n{old}")]).text == new


def test_a_rewording_is_no_news(summary_of):
    new = ARTICLE.replace(LINES[1], "Last spring, deep cracks were found by engineers in the supports of the bridge.")
    assert summary_of(new, since=[Attachment("old", ARTICLE)]).notes == ["Nothing is new."]


def test_code_in_a_sentence_is_quoted_as_it_stands(summary_of):
    sentence = "Post 2**8 bytes to /users/{id}/posts with `f(**kwargs)` today."
    assert summary_of(f"{sentence}\n{ARTICLE}", method=Method.LEAD).points[0].text == sentence


def test_a_number_with_spaces_in_it_is_one_number(summary_of):
    text = "It is 3 , 800 km long . " + "The dog was right in 98 . 7 per cent of cases . " * 3
    assert summary_of(text, method=Method.LEAD).text.splitlines()[1].endswith("98.7 per cent of cases .")


def test_hindi_words_are_kept_whole():
    assert len(Sentence("दिन दान दीन").terms) == 3


def test_reviews_give_each_aspects_strongest_opinion_in_proportion(summary_of):
    summary = summary_of(*REVIEWS, *REVIEWS, words=24)
    assert summary.method is Method.OPINION
    assert sorted(summary.text.splitlines()) == sorted(REVIEWS[place] for place in (1, 2, 4, 7))


def test_reviews_may_be_a_column_of_a_table(tmp_path):
    rows = "\n".join(f"{number};{review}" for number, review in enumerate(REVIEWS))
    (tmp_path / "shop.csv").write_text(f"Our reviews\nId;Review\n{rows}")
    (record,) = records("summarize", tmp_path / "shop.csv")
    assert record["method"] == "opinion"
    assert all(REVIEWS[one["sources"][0]["line"] - 3] == one["text"] for one in record["sentences"])


def test_it_can_be_cancelled(summary_of, backend):
    def report(progress):
        if backend.requests:
            raise CancelledError

    with pytest.raises(CancelledError):
        summary_of(MINUTES, model=Settings().model, report=report)
    assert len(backend.requests) == 1


def test_a_copied_sentence_with_one_name_swapped_is_not_supported(reader):
    text = (
        "The judge ruled on Monday that Alvarez must pay the whole cost of the trial. Her rival, Becker, was cleared."
    )
    checker = Checker(Source([Attachment("news", text)]).sentences, reader)
    sound, swapped = (
        f"The judge ruled on Monday that {name} must pay the whole cost." for name in ("Alvarez", "Becker")
    )
    assert [checker.support(one)[0].holds for one in (sound, swapped)] == [True, False]


def test_the_order_of_several_texts_does_not_choose_the_sentences():
    files = [Attachment("minutes", f"{MINUTES}\n\n{NEWS}"), Attachment("bridge", ARTICLE)]
    with Engines(Settings()) as engines:
        one, other = (summarize(engines, order, Wanted(words=60)).points for order in (files, files[::-1]))
    assert {point.text for point in one} == {point.text for point in other}


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    "text",
    ["[a]: " + "a/" * 100_000 + " b", "| " + "é" * 200_000 + " |"],
    ids=["almost a link's definition", "one long word in a table"],
)
def test_a_long_odd_line_is_read_in_time(text):
    assert any(one.terms for one in Source([Attachment("odd", text)]).sentences)


def test_a_tag_that_is_never_closed_hides_no_prose():
    text = "<script>\nThe shop is shut.\n<script>\nrun it\n</script>"
    said = " ".join(one.text for one in Source([Attachment("page", text)]).sentences)
    assert "shop" in said
    assert "run" not in said


def test_opinions_with_no_word_of_substance(summary_of):
    assert summary_of("Yes yes yes yes.\n" * 4, method=Method.OPINION).text.startswith("Yes")


def test_a_query_that_matches_only_an_overlong_row(summary_of, backend, reader, monkeypatch):
    monkeypatch.setattr(reader, "similarity", lambda text, others: [0] * len(others))
    backend.context_size, backend.replies = 8192, [""]
    with pytest.raises(NoRoomError):
        summary_of("| " + "parking fee " * 300 + "|", query="parking", model=Settings().model)
