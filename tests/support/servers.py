"""Servers on a loopback port that stand in for endpoints and a proxy."""

import json
import select
import socket
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIE, HANG = object(), object()
KEEP_ALIVE = object()  # comments and empty deltas, for as long as the client listens


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.answer(self)

    do_POST = do_HEAD = do_GET

    def send(self, status, body, kind="application/json", **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


class FakeEndpoint(Server):
    """Each of `replies` is a list of pieces, or the arguments of `send`. After them it echoes the question.

    A piece is text, a token with its log-probability, a whole delta, or a function to call meanwhile.
    `facts` are its entry in the list of models.
    """

    def __init__(self):
        self.replies, self.requests = [], []
        self.facts, self.usage = {"id": "served"}, None
        super().__init__()

    def answer(self, handler):
        if handler.command == "GET":
            handler.send(*self.get(handler.path))
            return
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        reply = self.post(handler.path, request)
        if isinstance(reply, tuple):
            status, body, *more = reply
            headers = more.pop() if more and isinstance(more[-1], dict) else {}
            handler.send(status, body, *more, **headers)
            return
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        with suppress(ConnectionError):
            self.stream(handler.wfile, reply, request.get("max_tokens") or request["max_completion_tokens"])

    def get(self, path):
        return (200, {"data": [self.facts]}) if path == "/v1/models" else (404, b"404 page not found", "text/plain")

    def post(self, path, request):
        self.requests.append(request)
        return self.replies.pop(0) if self.replies else ["Re: ", request["messages"][-1]["content"]]

    def stream(self, out, reply, limit):
        def send(**choice):
            out.write(f"data: {json.dumps({'choices': [choice], 'usage': self.usage})}\n\n".encode())

        for piece in reply[:limit]:
            if piece is HANG:
                self.closing.wait()
            while piece is KEEP_ALIVE and not self.closing.wait(0.02):
                out.write(b": PROCESSING\n\nevent: ping\ndata: ping\n\n")
                send(delta={"role": "assistant", "content": ""})
            if piece in (DIE, HANG, KEEP_ALIVE):
                return
            if callable(piece):
                piece()
            elif isinstance(piece, tuple):
                send(delta={"content": piece[0]}, logprobs={"content": [{"token": piece[0], "logprob": piece[1]}]})
            else:
                send(delta=piece if isinstance(piece, dict) else {"content": piece})
        send(finish_reason="length" if len(reply) > limit else "stop")
        out.write(b"data: [DONE]\n\n")


class FakeOllama(FakeEndpoint):
    """It tells the context only of a model that is loaded, and each request loads it with its own `context`."""

    def __init__(self, context, preloads=True):
        super().__init__()
        self.facts, self.context, self.preloads, self.loaded = {"id": "llama3.2:latest"}, context, preloads, None

    def get(self, path):
        return (200, {"models": [self.loaded] if self.loaded else []}) if path == "/api/ps" else super().get(path)

    def post(self, path, request):
        if path == "/api/generate" and not self.preloads:
            return 404, b"404 page not found", "text/plain"
        self.loaded = {"name": self.facts["id"], "model": self.facts["id"], "context_length": self.context}
        return (200, {"done": True}) if path == "/api/generate" else super().post(path, request)


class FakeSocksProxy(socketserver.ThreadingTCPServer):
    """SOCKS 5. Whichever host is asked for, it connects to the server behind it."""

    daemon_threads = True

    def __init__(self, behind):
        super().__init__(("127.0.0.1", 0), None)
        self.url, self.behind, self.hosts = f"socks5://127.0.0.1:{self.server_address[1]}", behind, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, client, address):
        client.recv(256)
        client.sendall(b"\5\0")
        self.hosts.append(client.recv(256)[5:-2].decode())
        client.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.behind.server_address) as server, suppress(ConnectionError):
            while data := (sender := select.select([client, server], [], [])[0][0]).recv(65536):
                (server if sender is client else client).sendall(data)

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
