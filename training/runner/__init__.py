"""What every stage runs on: its plan, its weights, the loop, its checkpoints and its folder."""
