from functools import partial

import pytest

from tests.support.driver import driving


@pytest.fixture
def app(settings, backend, monkeypatch):
    """Opens the app on the scripted backend: `async with app() as user`."""
    monkeypatch.setenv("GRICE_DEBUG", "1")  # or a bug would be only a notice on the screen
    return partial(driving, settings, backend)
