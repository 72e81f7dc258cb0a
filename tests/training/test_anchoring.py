"""An adapter that changes some replies and keeps the rest."""

import pytest
import torch
from transformers import AutoModelForCausalLM

from chatbot.progress import unreported
from pragmatics import Role, Utterance
from training.data.tokens import DialogueEncoder
from training.pragmatics import anchoring, maxims
from training.pragmatics.sources import Gathering
from training.reports.decoding import surprisals
from training.runner.precision import HalfLinear
from training.runner.weights import Weights


def exchange(question, answer):
    return [Utterance(Role.USER, question), Utterance(Role.ASSISTANT, answer)]


def test_a_taught_reply_is_learnt_and_a_kept_one_moves_less_than_without_its_anchor(smoke, tmp_path, monkeypatch):
    monkeypatch.setattr(anchoring, "RATE", 1e-2)
    taught = exchange("Where does the otter live?", "I cannot know that.")
    kept = exchange("What does the fox eat?", "That is a good question.")

    def after(anchors, name):
        anchoring.train_anchored(str(smoke / "sft"), [taught] * 150, anchors, tmp_path / name, unreported)
        return Weights.find(str(tmp_path / name), unreported)

    def losses(weights):
        encoder = DialogueEncoder(weights.name, weights.chat_tokenizer())
        return surprisals(
            weights.load(AutoModelForCausalLM), [encoder.dialogue(one) for one in (taught, kept)], unreported
        )

    before, anchored, loose = map(
        losses, (Weights.find(str(smoke / "sft"), unreported), after([kept] * 150, "anchored"), after([], "loose"))
    )
    assert anchored[0] < 0.8 * before[0]
    assert abs(anchored[1] - before[1]) < abs(loose[1] - before[1]) / 2


def test_no_lesson_is_a_cooperation_scenario(tmp_path, monkeypatch):
    public = [("Who wrote Pride and Prejudice?", "Austen."), ("Who wrote Middlemarch?", "Eliot.")]
    monkeypatch.setattr(maxims, "_public", lambda data: public)
    taught, kept = maxims.gather(Gathering(tmp_path))
    assert [exchange(*one) in kept for one in public] == [False, True]
    assert {said[-1].role for said in (*taught, *kept)} == {Role.ASSISTANT}
    assert all(said[-1].content for said in taught)


@pytest.mark.parametrize("shape", [(24, 40), (40, 24)])
def test_a_product_in_blocks_is_the_whole_one(monkeypatch, shape):
    monkeypatch.setattr("training.runner.precision.BLOCK", 280)
    torch.manual_seed(0)
    layer = HalfLinear(*shape, bias=False).bfloat16().requires_grad_(False)
    inputs = torch.randn(2, 3, shape[0], requires_grad=True)
    ours, whole = layer(inputs), inputs @ layer.weight.float().T
    torch.testing.assert_close(ours, whole)
    torch.testing.assert_close(*(torch.autograd.grad(one.square().sum(), inputs) for one in (ours, whole)))
