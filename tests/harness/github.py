"""A loopback server that behaves as GitHub documents: REST, storage redirects and git over HTTP."""

import gzip
import hashlib
import io
import json
import os
import re
import subprocess
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from .history import git

TOKEN = "token-of-the-tests"
RUN = 13800000001
PAGE_SIZE = 2


def attempt_time(attempt, minute):
    """Each attempt of the run has an hour of its own."""
    return f"2025-03-10T{11 + attempt}:{minute:02}:00Z"


def tarball(directory):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(directory, ".")
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        for pattern, answer in self.server.faults:
            if re.search(pattern, self.path) and answer(self) is not False:
                return
        self.server.route(self)

    do_POST = do_GET

    def send(self, status, body=b"", headers=(), length=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": length or len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    """`faults` holds (path pattern, answer): an answer that returns False lets the request by."""

    def __init__(self, route):
        super().__init__(("127.0.0.1", 0), Handler)
        self.route, self.requests, self.faults = route, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        pass  # clients are killed on purpose

    def stop(self):
        self.shutdown()
        self.server_close()

    def count(self, pattern):
        return sum(bool(re.search(pattern, path)) for path, _ in self.requests)


class GitHub(Server):
    def __init__(self, clone):
        super().__init__(self.answer)
        self.storage = Server(self.serve_blob)
        self.clone = clone
        self.others = {}  # the clones of other repositories, by name
        self.head = git(clone, "rev-parse", "sycl")
        self.event = "push"
        self.jobs, self.artifacts, self.releases, self.blobs = [], [], [], {}
        self.annotations = {}  # from a job's id to its messages

    def stop(self):
        self.storage.stop()
        super().stop()

    def environment(self):
        return {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api",
            "GITHUB_TOKEN": TOKEN,
        }

    def add_job(self, name, log, conclusion="failure", attempt=1):
        number = 38600000000 + len(self.jobs)
        self.jobs.append(
            {
                "id": number,
                "run_id": RUN,
                "run_attempt": attempt,
                "name": name,
                "status": "completed" if conclusion else "in_progress",
                "conclusion": conclusion,
                "head_sha": self.head,
                "runner_name": "gen12-a",
            }
        )
        self.blobs[f"/jobs/{number}"] = log.read_bytes()
        return f"{self.url}/intel/llvm/actions/runs/{RUN}/job/{number}"

    def add_artifact(self, name, content, expired=False, attempt=1):
        """GitHub gives the time of an artifact, and not its attempt."""
        number = len(self.artifacts) + 1
        self.artifacts.append(
            {
                "id": number,
                "name": name,
                "size_in_bytes": len(content),
                "expired": expired,
                "created_at": attempt_time(attempt, 30),
                "digest": "sha256:" + hashlib.sha256(content).hexdigest(),
            }
        )
        self.blobs[f"/artifacts/{number}"] = content

    def add_nightly(self, date, commit, content):
        self.blobs[f"/nightly/{date}"] = content
        asset = {
            "name": "sycl_linux.tar.gz",
            "size": len(content),
            "browser_download_url": f"{self.storage.url}/nightly/{date}",
        }
        self.releases.insert(
            0, {"tag_name": f"nightly-{date}", "target_commitish": commit, "assets": [asset]}
        )

    def serve_blob(self, request):
        content = self.blobs.get(urlsplit(request.path).path)
        start = int(re.sub(r"\D", "", request.headers.get("Range", "0")))
        if "Authorization" in request.headers:
            return request.send(400, b"<Error><Code>InvalidAuthenticationInfo</Code></Error>")
        if content is None:
            return request.send(404, b"<Error><Code>BlobNotFound</Code></Error>")
        extent = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}
        request.send(206 if start else 200, content[start:], extent if start else ())

    @staticmethod
    def serve_git(request, clone, path, query):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        if request.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": f"{clone}/.git",
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.command,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        reply = subprocess.run(
            ["git", "http-backend"], env=variables, input=body, capture_output=True
        ).stdout
        head, _, content = reply.partition(b"\r\n\r\n")
        request.send(200, content, (line.split(": ") for line in head.decode().splitlines()))

    def send_page(self, request, key, items):
        page = int(parse_qs(urlsplit(request.path).query).get("page", ["1"])[-1])
        part = items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        more = {"Link": f'<{self.url}{request.path}&page={page + 1}>; rel="next"'}
        request.send(
            200,
            {"total_count": len(items), key: part} if key else part,
            more if page * PAGE_SIZE < len(items) else (),
        )

    def relation(self, branch, commit):
        history = git(self.clone, "rev-list", branch, "--").split()
        return "identical" if commit == history[0] else "behind" if commit in history else "ahead"

    def answer(self, request):
        address = urlsplit(request.path)
        name, _, rest = address.path[1:].partition(".git/")
        if clone := ({"intel/llvm": self.clone} | self.others).get(name):
            return self.serve_git(request, clone, "/" + rest, address.query)
        path = address.path.removeprefix("/api/repos/intel/llvm/")
        token = request.headers.get("Authorization")
        if token not in (None, f"Bearer {TOKEN}"):
            return request.send(401, {"message": "Bad credentials"})
        if found := re.fullmatch(r"actions(/(?:jobs|artifacts)/\d+)/(?:logs|zip)", path):
            if not token:
                return request.send(403, {"message": "Must have admin rights to Repository."})
            signed = f"{self.storage.url}{found[1]}?sig=secret-{time.time()}"
            return request.send(302, headers={"Location": signed})
        if found := re.fullmatch(rf"actions/runs/{RUN}(?:/attempts/(\d+))?/jobs", path):
            attempt = int(found[1] or max(job["run_attempt"] for job in self.jobs))
            return self.send_page(
                request,
                "jobs",
                [
                    job
                    for job in self.jobs
                    if "filter=all" in address.query or job["run_attempt"] == attempt
                ],
            )
        if found := re.fullmatch(r"check-runs/(\d+)/annotations", path):
            messages = self.annotations.get(int(found[1]), [])
            notes = [{"annotation_level": "failure", "message": text} for text in messages]
            return self.send_page(request, None, notes)
        if found := re.fullmatch(r"compare/(\w+)\.\.\.(\w+)", path):
            return request.send(200, {"status": self.relation(found[1], found[2])})
        if found := re.fullmatch(r"commits/(\w+)", path):
            return request.send(200, {"sha": git(self.clone, "rev-parse", found[1])})
        run = {"id": RUN, "event": self.event, "head_sha": self.head, "conclusion": "failure"}
        run["run_attempt"] = max((job["run_attempt"] for job in self.jobs), default=1)
        attempts = {
            f"actions/runs/{RUN}/attempts/{number}": run
            | {"run_attempt": number, "run_started_at": attempt_time(number, 0)}
            for number in range(1, run["run_attempt"] + 1)
        }
        lists = {
            f"actions/runs/{RUN}/artifacts": ("artifacts", self.artifacts),
            "actions/runs": ("workflow_runs", [run]),
            "releases": (None, self.releases),
        }
        if path in lists:
            return self.send_page(request, *lists[path])
        objects = {
            f"actions/runs/{RUN}": run,
            **attempts,
            "pulls/7": {"head": {"sha": self.head}},
            **{f"actions/jobs/{job['id']}": job for job in self.jobs},
        }
        request.send(200 if path in objects else 404, objects.get(path, {"message": "Not Found"}))
