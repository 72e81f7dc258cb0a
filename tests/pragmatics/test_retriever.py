from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from pragmatics.grounding.retriever import Retriever
from pragmatics.text.vocabulary import stems

texts = st.text("ab1é語 .,-'\"*:^(", max_size=20) | st.sampled_from(["cats NEAR dogs", "3.5 or 1,000", "o'clock"])


@given(st.lists(texts, max_size=6), texts)
def test_a_passage_is_scored_if_and_only_if_it_shares_a_stem(passages, query):
    scores = Retriever(passages).scores(stems(query))
    assert set(scores) == {place for place, passage in enumerate(passages) if stems(passage) & stems(query)}
    assert max(scores.values(), default=1) == 1


def test_a_rare_word_outweighs_a_common_one_and_other_forms_match():
    passages = [*(f"Boats moor at pier {number}." for number in range(20)), "The heron nested early."]
    indifferent = SimpleNamespace(similarity=lambda text, others: [0.0] * len(others))
    assert Retriever(passages).search(indifferent, "", stems("boat nesting"))[0].place == 20
