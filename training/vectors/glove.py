"""GloVe (Pennington, Socher and Manning 2014): weighted least squares on the logarithms of co-occurrence counts.

    J = ½ Σ f(X_wc) (v_w · u_c + a_w + b_c − log X_wc)² + ½ λ (‖V‖² + ‖U‖²),   f(x) = min(1, x / 10)^¾

The sum is over the pairs seen. λ is not in the paper: without it, a rare word's vector just fits its few counts.

With E the sparse matrix of weighted errors, ∂J/∂V = E U + λV and ∂J/∂U = Eᵀ V + λU. So a step of Adam takes in every
pair at once, by three sparse products. A word's vector is v + u, less the mean of them all.
"""

import warnings
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from chatbot.progress import Progress, Reporter
from training.vectors.cooccurrence import cooccurrence
from training.vectors.plan import VectorPlan
from training.vectors.sentences import Sentences

FULL_WEIGHT_AT, POWER = 10, 0.75
SHRINKING = 3  # λ. It was chosen on WikiText-2, by how well the vectors sort 150 model-listed words into 25 topics.

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


def glove(sentences: Sentences, plan: VectorPlan, report: Reporter) -> NDArray[Any]:
    report(Progress("Counting"))
    counts = cooccurrence(sentences, plan.window)
    starts, columns, seen = map(torch.from_numpy, (counts.indptr, counts.indices, counts.data))

    def sparse(values: torch.Tensor) -> torch.Tensor:
        return torch.sparse_csr_tensor(starts, columns, values, counts.shape, check_invariants=False)

    wanted, weights = sparse(seen.log()), (seen / FULL_WEIGHT_AT).clamp(max=1) ** POWER
    # X is symmetric, so Eᵀ has E's own pattern, with the values in this order.
    transposed = torch.argsort(columns, stable=True)
    # Two more columns make the biases part of the product: [v, a, 1] · [u, 1, b].
    chance = torch.Generator().manual_seed(plan.seed)
    words, contexts = torch.randn(2, len(sentences.words), plan.dimensions + 2, generator=chance) / plan.dimensions
    # The biases start as if words met by chance, which leaves the vectors to explain the rest.
    words[:, -2] = contexts[:, -1] = torch.from_numpy(counts.sum(1) / counts.sum() ** 0.5).clamp(min=1e-6).log()
    shrinking = torch.full_like(words[0], min(SHRINKING, float(weights.sum()) / len(words) / 10))
    shrinking[-2:] = 0
    optimizer = torch.optim.Adam([words, contexts], plan.learning_rate, betas=(0.8, 0.95))
    for done in range(plan.epochs):
        words[:, -1] = contexts[:, -2] = 1
        errors = torch.sparse.sampled_addmm(wanted, words, contexts.T, beta=-1).values()
        weighted = weights * errors
        words.grad = sparse(weighted) @ contexts + shrinking * words
        contexts.grad = sparse(weighted[transposed]) @ words + shrinking * contexts
        optimizer.param_groups[0]["lr"] = plan.learning_rate * (1 - done / plan.epochs)
        optimizer.step()
        report(Progress("Training", done + 1, plan.epochs, f"loss {weighted @ errors / weights.sum():.3g}"))
    vectors = (words + contexts)[:, :-2]
    return np.asarray(vectors - vectors.mean(0))
