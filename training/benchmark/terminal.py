"""Run the real `grice` command on a pseudo-terminal, as a person would."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import psutil

from chatbot import GriceError, Settings
from chatbot.settings import SETTINGS

GRICE = (sys.executable, "-P", "-m", "tui")
POLL_S = 0.004


def environment(settings: Settings) -> dict[str, str]:
    """For a `grice` with these settings."""
    return {f"GRICE_{key.upper()}": str(getattr(settings, key)) for key in (*SETTINGS, "home", "cache")}


class Terminal:
    def __init__(self, settings: Settings, *arguments: str, size: tuple[int, int] = (24, 80)) -> None:
        if sys.platform == "win32":
            raise GriceError("Measuring the app needs a Unix terminal. Choose other measures with --only.")
        import termios

        self._keyboard, screen = os.openpty()
        termios.tcsetwinsize(screen, size)
        self.output = bytearray()
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            [*GRICE, *arguments],
            stdin=screen,
            stdout=screen,
            stderr=screen,
            env=os.environ | environment(settings) | {"TERM": "xterm-256color"},
        )
        os.close(screen)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        self._reader.join()
        os.close(self._keyboard)

    def _read(self) -> None:
        with suppress(OSError):  # how Linux says that the other end has closed
            while data := os.read(self._keyboard, 65536):
                self.output += data

    def family(self) -> list[psutil.Process]:
        if self.process.poll() is not None:
            return []
        app = psutil.Process(self.process.pid)
        return [app, *app.children(recursive=True)]

    def type(self, text: str) -> None:
        os.write(self._keyboard, text.encode())

    def wait_until(self, condition: Callable[[], object], timeout: float = 600) -> None:
        deadline = time.monotonic() + timeout
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise GriceError(
                    f"The app ended or stalled. It last showed: {self.output[-200:].decode(errors='replace')}"
                )
            time.sleep(POLL_S)

    def wait_for(self, text: str, timeout: float = 600) -> None:
        self.wait_until(lambda: text.encode() in self.output, timeout)

    def wait_until_idle(self) -> None:
        def spent() -> float:
            return float(sum(sum(process.cpu_times()[:2]) for process in self.family()))

        before = -1.0
        while spent() - before > 0.1:
            before = spent()
            time.sleep(1)
