"""The training stages, a file each. `options.py` plans one, and `run.py` runs it."""
