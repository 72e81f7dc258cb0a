"""HTTP to an endpoint: its key, proxy, time-out and retries, with every failure put into words."""

import asyncio
import json
import math
import re
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar

import httpx2

from chatbot.errors import CancelledError, GriceError
from chatbot.network import LOOPBACK, read_key
from chatbot.progress import Progress
from chatbot.settings import Endpoint

CONNECT_TIMEOUT_S = 10
CANCEL_POLL_S = 0.05
RETRIES, LONGEST_WAIT_S = 3, 60  # the wait is for all of a request's retries together
BUSY = (429, 502, 503, 504, 529)
ABOUT_THE_KEY = re.compile(r"(?is)(?!.*(?:limit|quota)).*(?:\b(?:api.?)?key\b|\btoken\b|authenticat|credential)")
PROXY_VARIABLES = "ALL_PROXY, HTTPS_PROXY and HTTP_PROXY"

T = TypeVar("T")


class RejectedError(GriceError):
    """The server is there, but would not take this request. `body` is all that it said."""

    def __init__(self, message: str, status: int = 0, body: str = "") -> None:
        super().__init__(message)
        self.status, self.body = status, body


def run(work: Coroutine[Any, Any, T], stopped: Callable[[], object]) -> T:
    """Requests are asynchronous only so that stopping can close a connection on which nothing is arriving."""

    async def watched() -> T:
        task = asyncio.create_task(work)
        while not (await asyncio.wait([task], timeout=CANCEL_POLL_S))[0]:
            if stopped():
                raise CancelledError
        return task.result()

    return asyncio.run(watched())


class Connection:
    """`report` hears of each second that is spent waiting to retry."""

    def __init__(self, name: str, endpoint: Endpoint, report: Callable[[Progress], object]) -> None:
        self._name, self._endpoint, self._report = name, endpoint, report
        self._key = read_key(endpoint.api_key_env, name)

    async def json(self, path: str, body: object = None) -> Any:
        async with self._response(path, body) as response, asyncio.timeout(self._endpoint.timeout):
            await response.aread()
            return response.json()

    @asynccontextmanager
    async def events(self, path: str, body: object) -> AsyncIterator[tuple[httpx2.EventSource, Callable[[], None]]]:
        """The events, and a function that starts the time-out afresh. Keep-alives alone must not do that."""
        seconds, clock = self._endpoint.timeout, asyncio.get_running_loop().time
        async with self._response(path, body, "text/event-stream") as response, asyncio.timeout(seconds) as timeout:
            if "json" in response.headers.get("Content-Type", "") and "error" in json.loads(await response.aread()):
                raise RejectedError(f"{self._name} failed: {self._reason(response)}. Retry, or try another model.")
            yield httpx2.EventSource(response), lambda: timeout.reschedule(clock() + seconds)

    @asynccontextmanager
    async def _response(
        self, path: str, body: object, kind: str = "application/json"
    ) -> AsyncIterator[httpx2.Response]:
        with self._explained():
            async with self._client() as client:
                url = client.base_url.join(path)
                request = client.build_request("POST" if body else "GET", url, json=body, headers={"Accept": kind})
                response = await self._send(client, request)
                try:
                    yield response
                finally:
                    await response.aclose()

    def _client(self) -> httpx2.AsyncClient:
        url = httpx2.URL(self._endpoint.url)
        try:
            return httpx2.AsyncClient(
                base_url=url.copy_with(path="/v1") if url.path == "/" else url,
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=httpx2.Timeout(None, connect=min(self._endpoint.timeout / 2, CONNECT_TIMEOUT_S)),
                trust_env=url.host not in LOOPBACK,
            )
        except ImportError as error:
            raise GriceError("A SOCKS proxy needs the package socksio. Run: pip install socksio") from error
        except ValueError as error:
            raise GriceError(
                f"A proxy's address must start with http://, https:// or socks5://. Check {PROXY_VARIABLES}."
            ) from error

    async def _send(self, client: httpx2.AsyncClient, request: httpx2.Request) -> httpx2.Response:
        waited = 0
        for _ in range(RETRIES):
            response = await self._try(client, request)
            wait = _retry_after(response)
            if wait is None or waited + wait > min(LONGEST_WAIT_S, self._endpoint.timeout):
                return self._checked(response)
            waited += wait
            for second in range(wait):
                self._report(Progress("Waiting to retry", second, wait))
                await asyncio.sleep(1)
        return self._checked(await self._try(client, request))

    async def _try(self, client: httpx2.AsyncClient, request: httpx2.Request) -> httpx2.Response:
        async with asyncio.timeout(self._endpoint.timeout):
            response = await client.send(request, stream=True)
            if not response.is_success:
                await response.aread()
            return response

    def _checked(self, response: httpx2.Response) -> httpx2.Response:
        if response.is_success:
            return response
        status, reason = response.status_code, self._reason(response)
        if status == 401 or (status == 403 and ABOUT_THE_KEY.match(reason)):
            variable = self._endpoint.api_key_env
            remedy = "Name the variable that holds its key as api_key_env in settings.toml."
            remedy = f"Check {variable}." if variable else remedy
            raise GriceError(f"{self._name} refused the key (HTTP {status}: {reason}). {remedy}")
        complaint = f"{self._name} answered HTTP {status}: {reason}."
        if status in BUSY:
            wait = _retry_after(response)
            raise GriceError(f"{complaint} Retry in {f'{wait:,} s' if wait else 'a moment'}.")
        remedy = "Check its url, model and context in settings.toml."
        if status in (402, 403):
            remedy = "Check what your account there allows, or try another model."
        raise RejectedError(f"{complaint} {remedy}", status, response.text)

    def _reason(self, response: httpx2.Response) -> str:
        try:
            said = response.json()
        except ValueError:
            said = "" if response.text.lstrip().startswith("<") else response.text
        return self.complaint(said or response.reason_phrase)

    def complaint(self, body: Any) -> str:
        """The words of an error, however the server wraps them. Some servers quote the key."""
        body = body[0] if isinstance(body, list) else body
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
            body = body["message"] if isinstance(inner, str) and body.get("message") else inner
        words = re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", "[key]", str(body)) if self._key else str(body)
        return words.strip().rstrip(".")[:300]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        name, endpoint = self._name, self._endpoint
        try:
            yield
        except httpx2.ProxyError as error:
            raise GriceError(f"The proxy would not connect to {name} ({error}). Check {PROXY_VARIABLES}.") from error
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
            raise GriceError(
                f"Cannot reach {name} at {endpoint.url} ({str(error) or 'no answer'}). "
                "Check that it is running, and any proxy too."
            ) from error
        except TimeoutError as error:
            raise GriceError(
                f"{name} was silent for {endpoint.timeout:g} s. Retry, or raise its timeout setting."
            ) from error
        except (httpx2.SSEError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise not_compatible(name) from error
        except httpx2.HTTPError as error:
            raise broke_off(name) from error


def not_compatible(name: str) -> RejectedError:
    return RejectedError(f"{name} does not answer as an OpenAI-compatible server. Check its url in settings.toml.")


def broke_off(name: str) -> GriceError:
    return GriceError(f"The connection to {name} broke off. Check that it is running, then retry.")


def _retry_after(response: httpx2.Response) -> int | None:
    """The seconds that a busy server asks for, as a number or as a date by its own clock."""
    asked = response.headers.get("Retry-After", "").strip() if response.status_code in BUSY else ""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", asked):
        return math.ceil(float(asked))
    if date := parsedate_tz(asked):
        now = parsedate_tz(response.headers.get("Date", ""))
        return max(0, math.ceil(mktime_tz(date) - (mktime_tz(now) if now else time.time())))
    return None
