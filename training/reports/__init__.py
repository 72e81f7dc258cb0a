"""How a run measures itself, before training and after, and reports that. `grice eval` is in `evaluation`."""
