"""The app says when the CPU stands in for a GPU."""

from chatbot.backends.gpu import GpuError, cpu_instead
from tests.support.driver import driving


async def test_a_warning_while_loading_is_shown(settings, backend):
    def prepare(settings, report):
        report(cpu_instead("tiny", GpuError("overfull")))
        return lambda: backend

    async with driving(settings, prepare=prepare) as driver:
        await driver.sees("The GPU cannot run", "overfull")
