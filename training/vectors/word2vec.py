"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013), by gensim.

For a word w and a word c near it, both raise

    log σ(u_c · h) + Σ log σ(−u_n · h),   over five words n drawn by their count to the power ¾.

In skip-gram h is the vector v_w. In CBOW it is the mean v of all the words near c.
"""

from typing import Any

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from numpy.typing import NDArray

from chatbot.progress import Progress, Reporter
from training.vectors.plan import VectorPlan
from training.vectors.sentences import Sentences

SAMPLE, FEW_WORDS = 1e-4, 1_000_000  # a text shorter than this is thinned less, or little of it would be left


def word2vec(sentences: Sentences, plan: VectorPlan, report: Reporter) -> NDArray[Any]:
    """On one thread, since several would give other vectors each time."""

    class Passes(CallbackAny2Vec):
        done = 0

        def on_epoch_begin(self, model: Word2Vec) -> None:
            report(Progress("Training", self.done, plan.epochs, f"pass {self.done + 1} of {plan.epochs}"))
            self.done += 1

    usual = min(0.01, SAMPLE * max(1, FEW_WORDS / sentences.counts.sum()))
    model = Word2Vec(
        sentences,
        vector_size=plan.dimensions,
        alpha=plan.learning_rate,
        window=plan.window,
        min_count=1,
        sample=usual if plan.sample is None else plan.sample,
        seed=plan.seed,
        workers=1,
        sg=int(plan.method == "skipgram"),
        epochs=plan.epochs,
        callbacks=[Passes()],
    )
    vectors: NDArray[Any] = model.wv[sentences.words]
    return vectors
