"""A task is a file here with a function `run(trial) -> Outcome`. Its name is the file's."""

import pkgutil

TASKS = tuple(module.name for module in pkgutil.iter_modules(__path__))
