from functools import partial

import pytest

from tests.support.driver import driving


@pytest.fixture
def app(settings, backend):
    """Opens the app on the scripted backend: `async with app() as user`."""
    return partial(driving, settings, backend)
