"""The past of a repository's CI, served as GitHub documents it: runs, attempts, search and ETags.

The logs are made up, in the format of upstream's E2E job.
"""

import hashlib
import json
import re
import time
from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlsplit

TEST = "SYCL :: Queue/fill_order.cpp"
JOB = "e2e-lin / Intel GEN12 Graphics with Level Zero"
POST_COMMIT, PRE_COMMIT, NIGHTLY = 11, 12, 13
GEN12 = ("Linux", "gen12")
TIME_LIMIT = "The job has exceeded the maximum execution time of 1h0m0s"
CANCELED = "The operation was canceled."
LOST_RUNNER = "The self-hosted runner lost communication with the server. Verify the machine runs."
IRIS = "Intel(R) Iris(R) Xe Graphics"


def failure_block(test, check="Seen[I] == I", process=1):
    """Only the check tells two of these apart. The rest varies, as it does between runs."""
    path = test.split(" :: ")[1]
    program = f"/__w/llvm/llvm/build-{process}/{path}.tmp.out"
    return [
        f"{'*' * 20} TEST '{test}' FAILED {'*' * 20}",
        "Exit Code: -6",
        f"# executed command: env ONEAPI_DEVICE_SELECTOR=level_zero:gpu {program}",
        "# .---command stderr------------",
        f"# | {program}: /__w/{process}/sycl/test-e2e/{path}:12: int main(): "
        f"Assertion `{check}' failed.",
        "# `-----------------------------",
        "# error: command failed with exit status: -6",
        "*" * 20,
    ]


def e2e_log(results, driver="1.3.28717", gpu=IRIS, devices="level_zero:gpu", process=1):
    """`results` maps each test to lit's code for it, or to the check that fails."""
    lines = [
        "##[group]Run sycl-ls",
        "##[endgroup]",
        f"[level_zero:gpu][level_zero:0] Intel(R) Level-Zero, {gpu} 3.0 [{driver}]",
        "##[group]Run ninja -C build-e2e check-sycl-e2e",
        "##[endgroup]",
        f"lit.py: lit.cfg.py:32: note: Targeted devices: {devices}",
        f"-- Testing: {len(results) + 1} tests, 1 workers --",
    ]
    for number, (test, result) in enumerate({"SYCL :: other.cpp": "PASS", **results}.items(), 1):
        lines.append(f"{result if result.isupper() else 'FAIL'}: {test} ({number} of 9)")
        if not result.isupper():
            lines += failure_block(test, result, process)
    return lines


class Past:
    """Runs are added oldest first. `allowance` is what is left of the rate limit."""

    def __init__(self, github):
        self.github = github
        self.runs, self.jobs, self.issues, self.gone = [], [], [], {}
        self.allowance = float("inf")
        self.statuses = []
        self.base, self.merged_at = "sycl", None
        github.faults.append((r"^/api/", self.answer))

    def add_run(
        self, workflow=POST_COMMIT, event="push", branch="sycl", commit=None, author="fork"
    ):
        number = len(self.runs)
        run = {
            "id": 13900000000 + number,
            "workflow_id": workflow,
            "event": event,
            "head_branch": branch,
            "head_sha": commit or hashlib.sha1(str(number).encode()).hexdigest(),
            "name": f"Workflow {workflow}",
            "head_commit": {"message": "[SYCL] A change"},
            "head_repository": {"owner": {"login": author}},
            "actor": {"login": author},
            "pull_requests": [],
            "run_attempt": 1,
            "conclusion": "success",
            "created_at": f"{(datetime(2025, 3, 1) + timedelta(hours=number)).isoformat()}Z",
        }
        self.runs.append(run)
        return run

    def add_job(self, run, lines, name=JOB, attempt=1, conclusion=None, **fields):
        red = any(line.startswith(("FAIL: ", "##[error]")) for line in lines)
        conclusion = conclusion or ("failure" if red else "success")
        running = conclusion == "running"
        job = {
            "id": 38700000000 + len(self.jobs),
            "run_id": run["id"],
            "run_attempt": attempt,
            "name": name,
            "status": "in_progress" if running else "completed",
            "conclusion": None if running else conclusion,
            "started_at": f"2025-03-01T00:00:0{attempt}Z",
            "runner_name": "gen12-a",
            "labels": GEN12,
            **fields,
        }
        self.jobs.append(job)
        latest = {j["name"]: j["conclusion"] for j in self.jobs if j["run_id"] == run["id"]}
        endings = (None, "failure", "cancelled")
        run["conclusion"] = next((one for one in endings if one in latest.values()), "success")
        run["run_attempt"] = max(run["run_attempt"], attempt)
        head = [
            "Current runner version: '2.322.0'",
            f"Uses: intel/llvm/.github/workflows/e2e.yml@refs/heads/sycl ({run['head_sha']})",
            f"Complete job name: {name}",
        ]
        tail = ["##[error]Process completed with exit code 1."] if red else []
        if conclusion == "cancelled":
            tail = [f"##[error]{CANCELED}"]
        self.github.annotations[job["id"]] = [line.removeprefix("##[error]") for line in tail]
        tail.append("Cleaning up orphan processes")
        stamp = run["created_at"].replace("Z", ".0000000Z")
        text = "".join(f"{stamp} {line}\n" for line in head + lines + tail)
        self.github.blobs[f"/jobs/{job['id']}"] = text.encode()
        return job

    def add_timeout(self, run, name=JOB, message=TIME_LIMIT, **fields):
        """Only an annotation tells such a job from one that a person cancelled."""
        job = self.add_job(run, e2e_log({}), name, conclusion="cancelled", **fields)
        self.github.annotations[job["id"]].append(message)
        return job

    def replace_log(self, job, change):
        """Returns the log as it was. The change may give None, for no log at all."""
        name = f"/jobs/{job['id']}"
        whole = self.github.blobs[name]
        self.github.blobs[name] = change(whole)
        return whole

    def lose_runner(self, job):
        self.replace_log(job, lambda _: None)
        self.github.annotations[job["id"]] = [LOST_RUNNER]

    def expire_runs(self):
        """GitHub deletes old runs with all that belongs to them."""
        self.gone |= {job["id"]: 404 for job in self.jobs}
        self.runs, self.jobs = [], []

    def url(self, job):
        return f"{self.github.url}/intel/llvm/actions/runs/{job['run_id']}/job/{job['id']}"

    def add(self, story, name=JOB, workflow=POST_COMMIT, runner="gen12-a", labels=GEN12, **log):
        """Adds a run for each letter, and returns their commits. In a run the test passes (.),
        Fails, fails in an Other way, is Unsupported, fails and passes on a Retry, or fails in a log
        that has eXpired; or it passes after a reVert; or the job is Skipped or Pending."""
        results = {
            ".": ["PASS"],
            "F": ["Seen[I] == I"],
            "O": ["Sum == 45"],
            "U": ["UNSUPPORTED"],
            "R": ["Seen[I] == I", "PASS"],
            "X": ["Seen[I] == I"],
            "V": ["PASS"],
            "S": ["PASS"],
            "P": ["PASS"],
        }
        commits = []
        for letter in story:
            run = self.add_run(workflow, "schedule" if workflow == NIGHTLY else "push")
            commits.append(run["head_sha"])
            if letter == "V":
                run["head_commit"]["message"] = 'Revert "[SYCL] A change" (#5)'
            for attempt, result in enumerate(results[letter], 1):
                lines = e2e_log({TEST: result}, process=len(self.jobs), **log)
                conclusion = {"S": "skipped", "P": "running"}.get(letter)
                job = self.add_job(
                    run, lines, name, attempt, conclusion, runner_name=runner, labels=labels
                )
                if letter == "X":
                    self.gone[job["id"]] = 410
        return commits

    def add_pull_request(self, results=None, name=JOB, workflow=POST_COMMIT, **log):
        """Adds the red run of pull request 7, and returns the job's URL."""
        run = self.add_run(workflow, "pull_request", "topic")
        lines = e2e_log(results or {TEST: "Seen[I] == I"}, **log)
        return self.url(self.add_job(run, lines, name))

    def requests(self):
        """Counts all since the last call, those to the logs' storage too."""
        count = len(self.github.requests) + len(self.github.storage.requests)
        self.github.requests.clear()
        self.github.storage.requests.clear()
        return count

    def send(self, request, status, body, headers=()):
        tag = f'W/"{hashlib.sha1(json.dumps(body).encode()).hexdigest()}"'
        if status == 200 and request.headers.get("If-None-Match") == tag:
            status, body = 304, b""
        else:
            self.allowance -= 1
        self.statuses.append(status)
        request.send(status, body, {"ETag": tag, **dict(headers)})

    def send_page(self, request, query, key, items):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        more = {"Link": f'<{self.github.url}{request.path}&page={page + 1}>; rel="next"'}
        body = {"total_count": len(items), key: items[(page - 1) * size : page * size]}
        self.send(request, 200, body, more if page * size < len(items) else ())

    def find_runs(self, workflow, query):
        wanted = {
            "workflow_id": workflow and int(workflow),
            "head_branch": query.get("branch"),
            "event": query.get("event"),
            "head_sha": query.get("head_sha"),
        }
        first, _, last = query.get("created", "<=9").replace("<=", "..").partition("..")
        return [
            run
            for run in reversed(self.runs)
            if all(value in (None, run[key]) for key, value in wanted.items())
            and first <= run["created_at"] <= last
        ]

    def search(self, request, text):
        """Like GitHub's, it refuses a query that names no type, and ignores punctuation."""
        if "is:issue" not in text.split() or "repo:intel/llvm" not in text.split():
            return request.send(422, {"message": "Validation Failed"})
        words = re.findall(r"[a-z0-9]+", text.split('"')[1].lower())
        found = [
            issue
            for issue in self.issues
            if all(word in f"{issue['title']} {issue['body']}".lower() for word in words)
        ]
        self.send(request, 200, {"total_count": len(found), "items": found})

    def answer(self, request):
        address = urlsplit(request.path)
        query = {name: values[-1] for name, values in parse_qs(address.query).items()}
        path = address.path.removeprefix("/api/repos/intel/llvm")
        if path == "/api/search/issues":
            return self.search(request, query["q"])
        if self.allowance <= 0:
            headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}
            return request.send(403, {"message": "API rate limit exceeded"}, headers)
        if found := re.fullmatch(r"/actions/jobs/(\d+)/logs", path):
            self.allowance -= 1
            status = self.gone.get(int(found[1]))
            return request.send(status, {"message": "Server Error"}) if status else False
        if found := re.fullmatch(r"/actions(?:/workflows/(\d+))?/runs", path):
            return self.send_page(request, query, "workflow_runs", self.find_runs(found[1], query))
        if found := re.fullmatch(r"/actions/runs/(139\d+)/jobs", path):
            jobs = [job for job in self.jobs if job["run_id"] == int(found[1])]
            if not any(run["id"] == int(found[1]) for run in self.runs):
                return self.send(request, 404, {"message": "Not Found"})
            last = max((job["run_attempt"] for job in jobs), default=1)
            if query.get("filter") != "all":
                jobs = [job for job in jobs if job["run_attempt"] == last]
            return self.send_page(request, query, "jobs", jobs)
        pushes = [run["head_sha"] for run in self.runs if run["head_branch"] == "topic"]
        pull = {
            "base": {"ref": self.base},
            "head": {"sha": pushes[-1] if pushes else "0" * 40},
            "created_at": "2025-03-01T00:00:00Z",
            "merged_at": self.merged_at,
        }
        objects = {
            "": {"default_branch": "sycl"},
            "/pulls": [pull] if query.get("head") == "fork:topic" else [],
            "/pulls/7": pull,
            **{f"/actions/runs/{run['id']}": run for run in self.runs},
            **{f"/actions/jobs/{job['id']}": job for job in self.jobs},
        }
        return self.send(request, 200, objects[path]) if path in objects else False


def triage(user, url, *options, status=0):
    (failure,) = user.json("triage", url, *options, status=status)["failures"]
    return failure


def add_hundred_runs(past):
    """Adds 100 runs, 10 of them red, and then a pull request with the same failure."""
    past.add("....F....." * 10)
    return past.add_pull_request()
