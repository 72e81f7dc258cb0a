"""A server on a loopback port that stands in for the Hugging Face Hub."""

import hashlib
import re
from urllib.parse import unquote

from tests.support.servers import Server

COMMIT = "a" * 40
API = re.compile(r"/api/models/(?P<name>[^/]+/[^/]+)(/(?P<page>revision|tree|discussions)/?(?P<revision>.*))?")
FILE = re.compile(r"/(?P<name>[^/]+/[^/]+)/resolve/(?P<revision>[^/]+)/(?P<file>.+)")


class FakeHub(Server):
    """Serves folders, by repository name. The files named in `broken` fail, and `served` lists those that were sent."""

    def __init__(self, folders):
        self.commits, self.refs, self.broken, self.served = {}, {}, set(), []
        for name, folder in folders.items():
            self.publish(name, folder)
        super().__init__()

    def publish(self, name, folder, commit=COMMIT, ref="main"):
        self.commits[name, commit], self.refs[name, ref] = folder, commit

    def answer(self, handler):
        path = handler.path.split("?")[0]
        asked = API.fullmatch(path) or FILE.fullmatch(path)
        name, revision = (asked["name"], unquote(asked["revision"] or "main")) if asked else ("", "")
        commit = self.refs.get((name, revision), revision)
        if not (folder := self.commits.get((name, commit))):
            handler.send(404, {"error": "not found"}, X_Error_Code="RepoNotFound")
        elif asked.re is FILE:
            self._send_file(handler, folder / asked["file"], commit)
        elif asked["page"] == "discussions":
            self._send_pull_requests(handler, name)
        else:
            files = [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]
            tree = [{"type": "file", "path": file, "size": 1, "oid": "0"} for file in files]
            info = {"id": name, "sha": commit, "siblings": [{"rfilename": file} for file in files]}
            handler.send(200, tree if asked["page"] == "tree" else info)

    def _send_file(self, handler, file, commit):
        if handler.command == "GET" and file.name in self.broken:
            handler.send(403, {"error": "the link has expired"})  # the client waits and retries after a 5xx
            return
        if handler.command == "GET":
            self.served.append(file.name)
        data = file.read_bytes()
        handler.send(200, data, ETag=hashlib.sha256(data).hexdigest(), X_Repo_Commit=commit)

    def _send_pull_requests(self, handler, name):
        numbers = [int(ref.rpartition("/")[2]) for one, ref in self.refs if one == name and ref.startswith("refs/pr/")]
        offer = {
            "title": "Add safetensors",
            "status": "open",
            "isPullRequest": True,
            "createdAt": "2024-01-01T00:00:00Z",
        }
        offers = [offer | {"num": number, "repo": {"name": name, "type": "model"}} for number in numbers]
        handler.send(200, {"discussions": offers, "count": len(offers), "start": 0})
