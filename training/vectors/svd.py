"""Count, weigh and reduce: positive pointwise mutual information, then a truncated SVD.

    PPMI[w, c] = max(0, log(P(c | w) / P¾(c))),   where P¾(c) follows c's count to the power ¾
    PPMI ≈ U Σ Vᵀ,   and the vectors are U √Σ

The two powers are those of Levy, Goldberg and Dagan (2015).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from chatbot.progress import Progress, Reporter
from training.vectors.cooccurrence import cooccurrence
from training.vectors.plan import VectorPlan
from training.vectors.sentences import Sentences

SMOOTHING = 0.75


def ppmi(counts: csr_array) -> csr_array:
    pairs, smoothed = counts.tocoo(), counts.sum(0) ** SMOOTHING
    ratios = pairs.data / counts.sum(1)[pairs.row] / (smoothed / smoothed.sum())[pairs.col]
    above = ratios > 1
    return csr_array((np.log(ratios[above]), (pairs.row[above], pairs.col[above])), counts.shape)


def svd(sentences: Sentences, plan: VectorPlan, report: Reporter) -> NDArray[Any]:
    """The passes are those of the power method. There cannot be more dimensions than words."""
    report(Progress("Counting"))
    weighed = ppmi(cooccurrence(sentences, plan.window))
    report(Progress("Reducing"))
    left, values, _ = randomized_svd(weighed, plan.dimensions, n_iter=plan.epochs, random_state=plan.seed)
    return np.asarray(left * np.sqrt(values))
