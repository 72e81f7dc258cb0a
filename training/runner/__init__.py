"""What every stage runs on: its weights, the loop, its checkpoints and its folder."""
