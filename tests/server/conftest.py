import queue
import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx2
import openai
import pytest

from chatbot.progress import unreported
from chatbot.server.serving import Service, prepared


class Served:
    def __init__(self, ready):
        self.url, self.key = ready.url, ready.key
        self.client = openai.OpenAI(
            base_url=self.url, api_key=self.key, max_retries=0, http_client=httpx2.Client(trust_env=False)
        )
        self.http = httpx2.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {self.key}"}, trust_env=False, timeout=60
        )

    def ask(self, messages, model="plain", **options):
        messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        return self.client.chat.completions.create(model=model, messages=messages, **options)

    def post(self, text="Hello", headers=None, **fields):
        body = {"model": "plain", "messages": [{"role": "user", "content": text}]} | fields
        return self.http.post("chat/completions", json=body, headers=headers)


@pytest.fixture
def serve(settings, backend):
    """Start a real server on a free port, around the scripted model unless another is given."""
    with ExitStack() as stack:

        def start(settings=settings, load=lambda settings, report: backend, layer=False, **service):
            ready = queue.Queue()
            settings = replace(settings, plain=not layer)
            server, run = stack.enter_context(prepared(settings, Service(**service), unreported, ready.put, load))
            (thread := threading.Thread(target=run)).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            served = Served(ready.get(timeout=60))
            stack.enter_context(served.http)
            stack.enter_context(served.client)
            return served

        yield start
