"""Judge text with the entailment model: a claim against passages, one sentence against another, or a whole reply."""

from dataclasses import dataclass

from chatbot.retrieval.passages import Passage
from chatbot.tools.tool import ToolContext
from pragmatics import Turn, Utterance
from pragmatics.grounding.claims import Encoders, check_claims
from pragmatics.grounding.retriever import Retriever
from pragmatics.text.memo import memoized


@dataclass(frozen=True)
class Checked:
    """`nearest` is the sentence of the passages that is most about the claim."""

    nearest: Passage
    is_supported: bool
    is_contradicted: bool
    chance: float


def check(context: ToolContext, claim: str, passages: list[Passage]) -> Checked:
    """Tell whether passages support a claim. Words that they share with it are no support."""
    return _checked(context.models.annotator, claim, tuple(passages))


@memoized(64)
def _checked(models: Encoders, claim: str, passages: tuple[Passage, ...]) -> Checked:
    sentences = [sentence for passage in passages for sentence in passage.sentences()]
    (found,) = check_claims(models, Retriever([one.text for one in sentences]), [claim])
    near = [sentences[place] for place in found.places]
    nearest = next((one for one in near if found.nearest in one.text), near[0])
    return Checked(nearest, found.holds, found.denial is not None, found.chance)


def entail(context: ToolContext, pairs: list[tuple[str, str]]) -> list[dict[str, float]]:
    """For each premise and hypothesis, give the chances of entailment, contradiction and neutral."""
    return context.models.annotator.infer(pairs)


def score(context: ToolContext, messages: list[Utterance]) -> Turn:
    """Score the last of some messages on the four maxims."""
    return context.models.annotator.analyze_last(messages)
