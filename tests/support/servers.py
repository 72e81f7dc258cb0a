"""Servers on a loopback port that stand in for an endpoint and for the Hub."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIE, HANG = object(), object()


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
    """Each of `replies` is a list of pieces, or a status and a body. After them it echoes the question."""

    def __init__(self):
        self.replies, self.requests = [], []
        super().__init__()

    def answer(self, handler):
        if handler.command == "GET":
            handler.send(200, {"data": [{"id": "served"}]})
            return
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else ["Re: ", request["messages"][-1]["content"]]
        if isinstance(reply, tuple):
            handler.send(*reply)
            return
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        reason = "length" if len(reply) > request["max_tokens"] else "stop"
        for piece in reply[: request["max_tokens"]]:
            if piece is HANG:
                self.closing.wait()
            if piece in (DIE, HANG):
                return
            handler.wfile.write(f"data: {json.dumps({'choices': [{'delta': {'content': piece}}]})}\n\n".encode())
        handler.wfile.write(
            f"data: {json.dumps({'choices': [{'finish_reason': reason}]})}\n\ndata: [DONE]\n\n".encode()
        )


class FakeHub(Server):
    """Serves folders, by repository name."""

    COMMIT = "a" * 40

    def __init__(self, folders):
        self.folders = folders
        super().__init__()

    def answer(self, handler):
        for name, folder in self.folders.items():
            if handler.path.split("?")[0] == f"/api/models/{name}":
                files = [{"rfilename": file.name} for file in folder.iterdir()]
                handler.send(200, {"id": name, "sha": self.COMMIT, "siblings": files})
                return
            if handler.path.startswith(f"/{name}/resolve/"):
                data = (folder / handler.path.rpartition("/")[2]).read_bytes()
                handler.send(200, data, ETag=hashlib.sha256(data).hexdigest(), X_Repo_Commit=self.COMMIT)
                return
        handler.send(404, {"error": "not found"}, X_Error_Code="RepoNotFound")
